"""Warnings about diaries that no rule of a suite can give."""

from tripmill.quality.checks import Check, Concern
from tripmill.tasks.work import Work

# These keep a finding's advice short, even where a column of free text was taken for the mode.
_WORDS_LISTED = 20
_WORD_LENGTH = 40

KNOWN_MODES = Concern(
    name="known_modes",
    description="Every mode in the diaries is a known word.",
    table_name="diary",
    title="Diaries use unknown words for modes",
    advice="These words are unknown, so their legs have no mode: {words}. Map them in `input.modes`.",
)
DIARY_CLOCK = Concern(
    name="diary_clock",
    description="Each diary keeps the same clock as its track.",
    table_name="diary",
    title="Diaries keep another clock than their tracks",
    advice="The likely cause is a time zone: check `input.timezone`, and whether one file is in local time and the "
    "other in UTC.",
)


def diary_checks(work: Work) -> list[Check]:
    """The checks of the diaries' words and clocks. A project with no diary has none."""
    return [_known_modes(work), _diary_clock(work)] if work.count("diary") else []


def _known_modes(work: Work) -> Check:
    unknown = work.query("audit/unknown_modes")
    commonest = unknown.reported_mode.value_counts().index[:_WORDS_LISTED]
    words = ", ".join(f'"{word[:_WORD_LENGTH]}"' for word in commonest)
    subjects = unknown[["subject"]].drop_duplicates()
    return KNOWN_MODES.check(subjects, advice=KNOWN_MODES.advice.format(words=words))


def _diary_clock(work: Work) -> Check:
    diaries = work.query("audit/diary_shifts")
    shifted = diaries[diaries.hours != 0]
    if shifted.empty:
        return DIARY_CLOCK.check(shifted, len(diaries))
    commonest = shifted.hours.mode()[0]
    alike = (shifted.hours == commonest).sum()
    summary = f"{alike} of {len(diaries)} diaries run {_in_words(commonest)} their tracks. {DIARY_CLOCK.advice}"
    advice = [f"The diary runs {_in_words(hours)} its track. {DIARY_CLOCK.advice}" for hours in shifted.hours]
    return DIARY_CLOCK.check(shifted.assign(advice=advice), len(diaries), summary)


def _in_words(hours: float) -> str:
    return f"{abs(hours):g} hours {'ahead of' if hours > 0 else 'behind'}"
