"""The deliveries stage: which of the kept records count.

Records move between the raw tables and the retained ones, and never leave both. docs/deliveries.md has the rule.
"""

from tripmill.quality.checks import Concern
from tripmill.tasks.records import RAW, RECORD_TABLES, RETAINED, RecordTables, make_kept_views
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

# Where a new version of a file has no record for longer than this, the earlier records of that time stay.
# It is not a setting, so that one run with another value cannot change which records count afterwards.
SILENCE_S = 300

FILES_ACCEPTED = Concern(
    name="files_accepted",
    description="Every file can be read, and most of its records are valid.",
    table_name="files",
    severity="quarantine",
    title="Files are in quarantine",
    advice="The table `quarantine` names each file and says why. Mend or remove it, or change the setting it names.",
)


@stage(version=2, reads=("files", "admissions"), writes=("quarantine", *RAW, *RETAINED))
def deliveries(work: Work) -> Result:
    """Let later versions of a file replace earlier ones, and bring back what no accepted delivery replaces."""
    make_kept_views(work)
    # Each step makes a temporary table of its own name, which the steps after it read.
    work.execute("deliveries/in_use")
    moved = sum(_restore(work, tables) for tables in RECORD_TABLES.values())

    if work.record("deliveries/replacers", run=work.run_id, all=work.rebuild)["replacers"]:
        work.execute("deliveries/replaced_fixes", silence_s=SILENCE_S)
    work.execute("deliveries/replaced_diary")
    moved += _retain(work, RECORD_TABLES["gps"], "replaced_fixes")
    moved += _retain(work, RECORD_TABLES["diary"], "replaced_diary")

    work.execute("deliveries/quarantine")  # makes `fresh_quarantine`
    quarantined = work.replace("quarantine", "fresh_quarantine")
    culprits = work.query("deliveries/quarantine_findings")
    check = FILES_ACCEPTED.check(culprits, work.count("admissions"))
    return Result(rows=moved, figures={"quarantined_files": quarantined}, checks=[check])


def _restore(work: Work, tables: RecordTables) -> int:
    """Move back the retained records whose cause has gone, and count them."""
    work.execute("deliveries/restorable", retained=tables.retained)
    work.retire(tables.retained, within="restorable_lines")
    return work.append(tables.raw, "restorable")


def _retain(work: Work, tables: RecordTables, replaced: str) -> int:
    """Move aside the records that are `replaced`, and those of deliveries that are out of use, and count them."""
    if not work.record("deliveries/retainable", raw=tables.raw, replaced=replaced)["records"]:
        return 0
    work.retire(tables.raw, within="retainable_lines")
    return work.append(tables.retained, "retainable")
