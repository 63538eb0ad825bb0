"""The last check before publishing: every table's suite, on the rows that this run added."""

from tripmill.errors import TripmillError
from tripmill.quality.checks import OUR_FAULT, Check
from tripmill.tasks.checking import RAW_TABLES, SUITES_FOLDER, Checker
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work
from tripmill.warehouse import TABLES

_OUTPUTS = tuple(name for name, table in TABLES.items() if not table.is_log and name not in RAW_TABLES)
_WORDS_LISTED, _WORD_LENGTH = 20, 40


@Stage(reads=_OUTPUTS, settings=("quality",), folders=(SUITES_FOLDER,))
def audit(work: Work) -> None:
    """Check each stage's output. A broken invariant stops the run; anything else only warns."""
    checker, checks = Checker(work), [_accounted_for(work)]
    sizes = {table: checker.expose(table) for table in _OUTPUTS}
    for table, rows in sizes.items():
        if rows:
            checks += checker.suite(table, checker.rules[table], rows, "error")
    if (sizes["diary"] or sizes["coverage"]) and work.count("diary"):
        checks += [_known_modes(work), _diary_clock(work)]
    checker.record(checks)
    work.rows = sum(sizes.values())
    if broken := [check for check in checks if check.severity == "error" and not check.passed]:
        told = (f'`{check.table_name}` breaks the rule "{check.description}" {check.advice}' for check in broken)
        raise TripmillError(f"nothing was published: {' '.join(told)}")


def _accounted_for(work: Work) -> Check:
    counts = work.record("audit/accounts")
    astray = abs(counts["records"] - counts["accepted"] - counts["rejected"]) + abs(counts["uncovered"])
    description = "Every record is in `fixes`, `diary` or `rejects`, and `coverage` counts every fix."
    advice = OUR_FAULT if astray else None
    return Check("counts_add_up", description, "rejects", "error", not astray, counts["records"], astray, advice)


def _known_modes(work: Work) -> Check:
    unknown = work.query("audit/unknown_modes")
    words = ", ".join(f'"{word[:_WORD_LENGTH]}"' for word in unknown.reported_mode[:_WORDS_LISTED])
    advice = f"These words are unknown, so their legs have no mode: {words}. Map them in `input.modes`."
    description = "Every mode in the diaries is a known word."
    counts = work.count("diary"), int(unknown.legs.sum())
    return Check("known_modes", description, "diary", "warning", unknown.empty, *counts, advice if words else None)


def _diary_clock(work: Work) -> Check:
    hours = work.query("audit/diary_shifts").hours
    shifted, advice = hours[hours != 0], None
    if not shifted.empty:
        shift = shifted.mode()[0]
        advice = (
            f"{(shifted == shift).sum()} of {len(hours)} diaries run {abs(shift):g} hours "
            f"{'ahead of' if shift > 0 else 'behind'} their tracks. The likely cause is a time zone: check "
            "`input.timezone`, and whether one file is in local time and the other in UTC."
        )
    description = "Each diary keeps the same clock as its track."
    return Check("diary_clock", description, "diary", "warning", shifted.empty, len(hours), len(shifted), advice)
