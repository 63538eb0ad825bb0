"""Checking the arguments that stand for tables, such as `stops` or `corrections`, and giving them the tables' types.

Subjects become text, so that the id 7 in one frame and "7" in another are the same person.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.columns import numbers, with_zoned_times
from tripmill.errors import InputError
from tripmill.settings.modes import MODES

SPAN = ["subject", "started_at", "finished_at"]
TRIP_ENDS = ["origin_lat", "origin_lon", "destination_lat", "destination_lon"]


def checked_spans(frame: object, name: str, columns: Sequence[str] = (), numeric: Sequence[str] = ()) -> pd.DataFrame:
    """The argument called `name`, each of whose rows must have a subject, a start, an end and the `numeric` columns.

    It must also have the other `columns`, though these may be empty.
    """
    rows = _typed(checked_frame(frame, name, [*SPAN, *columns, *numeric]), name, numeric)
    for column in [*SPAN, *numeric]:
        if rows[column].hasnans:
            raise InputError(f"some rows of `{name}` have no {column}; fill it in, or leave those rows out")
    if (rows.finished_at < rows.started_at).any():
        raise InputError(f"some rows of `{name}` finish before they start")
    return rows


def checked_diary(diary: object, columns: Sequence[str] = ()) -> pd.DataFrame:
    """A frame like `diary`, without the rows that lack a subject or a time. None stands for no diary."""
    if diary is None:
        diary = pd.DataFrame(columns=[*SPAN, *columns])
    return _typed(checked_frame(diary, "diary", [*SPAN, *columns]), "diary").dropna(subset=SPAN)


def checked_corrections(corrections: object) -> pd.DataFrame:
    """A frame with every column of the table `corrections`. None stands for no corrections.

    Only `subject, started_at, action` must be given. A row with no `finished_at` is an instant.
    """
    from tripmill.readers.survey_files import ACTIONS  # here, so that naming modes does not load the readers

    needed = ["subject", "started_at", "action"]
    rows = pd.DataFrame(columns=needed) if corrections is None else checked_frame(corrections, "corrections", needed)
    numeric = ["lat", "lon", "distance_m", "line"]
    rows = rows.reset_index(drop=True).reindex(columns=[*SPAN, "action", "value", "day", *numeric])
    rows = _typed(rows, "corrections", numeric).astype({"action": "str", "value": "str"})
    rows["finished_at"] = rows.finished_at.fillna(rows.started_at)
    rows["day"] = checked_dates(rows.day, "corrections")
    require_words(rows.action, ACTIONS, "the actions in `corrections`")
    require_words(rows.value[rows.action == "set_mode"], MODES, "the values of set_mode in `corrections`")
    require_words(rows.value[rows.action == "add_trip"], MODES, "the values of add_trip in `corrections`")
    require_words(rows.value[rows.action == "split_leg"].dropna(), MODES, "the values of split_leg in `corrections`")
    if ((rows.action == "add_trip") & (rows.finished_at == rows.started_at)).any():
        raise InputError("an add_trip in `corrections` needs a finished_at that is later than its started_at")
    return checked_spans(rows, "corrections")


def checked_dates(dates: pd.Series, name: str) -> pd.Series:
    """A column of local dates, as times with no zone."""
    try:
        return pd.to_datetime(dates, format="ISO8601").astype("datetime64[us]")
    except (TypeError, ValueError):
        raise InputError(f"the column {dates.name} of `{name}` must hold dates such as 2024-05-06") from None


def checked_weights(weights: object) -> pd.Series | None:
    """One weight for each subject, indexed by the subject. None stands for equal weights."""
    if weights is None:
        return None
    if not isinstance(weights, pd.Series):
        example = 'people.set_index("subject").weight'
        raise InputError(f"`weights` must be a pandas series such as {example}, but it is a {type(weights).__name__}")
    values = pd.to_numeric(weights, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    subjects = weights.index.astype("str")
    is_wrong = np.isinf(values) | (values < 0) | (np.isnan(values) & weights.notna().to_numpy())
    if is_wrong.any():
        raise InputError(f"`weights` must be numbers, 0 or more, but that of {subjects[is_wrong][0]} is not")
    if subjects.has_duplicates:
        raise InputError(f"`weights` has more than one weight for {subjects[subjects.duplicated()][0]}")
    return pd.Series(values, subjects)


def require_words(words: pd.Series, allowed: Collection[str], what: str, advice: str = "") -> None:
    """Refuse a column that holds anything but the allowed words. `what` names the column in the message."""
    others = words[~words.isin(allowed)]
    if len(others):
        raise InputError(f"{what} must be {', '.join(allowed)}, not {min(map(str, others))!r}{advice}")


def _typed(rows: pd.DataFrame, name: str, numeric: Sequence[str] = ()) -> pd.DataFrame:
    try:
        rows = with_zoned_times(rows, "started_at", "finished_at")
        return rows.assign(subject=rows.subject.astype("str"), **{column: numbers(rows, column) for column in numeric})
    except InputError as error:
        raise InputError(f"in `{name}`, {error}") from None
