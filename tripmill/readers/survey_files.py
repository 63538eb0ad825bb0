"""The analyst's own files: corrections, weights, subjects, verdicts and lists of places.

Each reader leaves out the lines that cannot be used, and adds them to `bad_lines`. If none is given, it raises.
Columns that a reader does not know, such as who wrote a line and when, make no difference.
"""

from pathlib import Path

import pandas as pd

from tripmill.readers.mode_words import map_modes
from tripmill.readers.side_files import BadLines, SideFile, collecting, read_side_file
from tripmill.settings.input import InputSettings
from tripmill.settings.modes import MODES

ACTIONS = ("add_stop", "remove_stop", "add_trip", "split_leg", "set_mode", "set_purpose", "exclude_day")
VERDICTS = ("detour", "honest", "unsure")


def read_corrections(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.DataFrame:
    """A frame like the table `corrections`."""
    settings = settings or InputSettings()
    with collecting(bad_lines, path) as bad_lines:
        needed = ["subject", "started_at", "action"]
        optional = ["finished_at", "value", "lat", "lon", "distance_m"]
        file = read_side_file(path, bad_lines, needed, optional, settings.encoding)
        bad_lines.add(file.text.subject.isna(), "it has no subject")
        bad_lines.add(file.words("started_at").isna(), "it has no started_at")
        rows = _parse_corrections(file, settings)
        _check_corrections(rows, bad_lines)
        rows = bad_lines.dropped_from(rows).drop_duplicates(keep="last")
        _check_overlaps(rows, bad_lines)
        rows = bad_lines.dropped_from(rows)
        return rows.assign(line=rows.index).reset_index(drop=True)


def read_weights(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.Series:
    """Each subject's weight, from a file of `subject, weight`."""
    encoding = (settings or InputSettings()).encoding
    with collecting(bad_lines, path) as bad_lines:
        file = read_side_file(path, bad_lines, ["subject", "weight"], [], encoding)
        bad_lines.add(file.text.subject.isna(), "it has no subject")
        rows = file.text.assign(weight=file.numbers("weight"))
        bad_lines.add(~(rows.weight >= 0), "its weight must be a number, 0 or more")
        bad_lines.add(bad_lines.dropped_from(rows).subject.duplicated(), "its subject already has a weight")
        return bad_lines.dropped_from(rows).set_index("subject").weight


def read_subjects(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.DataFrame:
    """A person file or a register as text, with a row for each `subject`.

    In a column of numbers, each is written with a decimal point, and `NA` and the like are null. In a column of words,
    those that differ only in case take their commonest spelling, so that they make one group.
    """
    encoding = (settings or InputSettings()).encoding
    with collecting(bad_lines, path) as bad_lines:
        file = read_side_file(path, bad_lines, ["subject"], encoding=encoding)
        rows = file.text.copy()
        for column in rows.columns.drop("subject"):
            numbers = file.with_decimal_points(column)
            if column == "weight":
                file.numbers(column)
            if column == "weight" or 0 < numbers.count() == file.words(column).count():
                rows[column] = numbers
            else:
                rows[column] = _in_usual_case(rows[column])
        bad_lines.add(rows.subject.isna(), "it has no subject")
        bad_lines.add(bad_lines.dropped_from(rows).subject.duplicated(), "an earlier line has the same subject")
        return bad_lines.dropped_from(rows)


def read_verdicts(path: str | Path, bad_lines: BadLines | None = None) -> pd.DataFrame:
    """The file's last word on each trip, as `line, trip_id, verdict, note`. A row with no verdict is left out."""
    with collecting(bad_lines, path) as bad_lines:
        file = read_side_file(path, bad_lines, ["trip_id", "verdict"], ["note"])
        columns = {"verdict": file.words("verdict").str.lower(), "note": file.words("note")}
        rows = file.text[["trip_id"]].assign(**columns).dropna(subset="verdict")
        bad_lines.add(rows.trip_id.isna(), "it has no trip_id")
        bad_lines.add(~rows.verdict.isin(VERDICTS), f"its verdict must be one of {', '.join(VERDICTS)}")
        return bad_lines.dropped_from(rows).drop_duplicates("trip_id", keep="last").reset_index()


def read_places(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.DataFrame:
    """A list of places, with `lat` and `lon` as numbers and its other columns as text."""
    encoding = (settings or InputSettings()).encoding
    with collecting(bad_lines, path) as bad_lines:
        file = read_side_file(path, bad_lines, ["lat", "lon"], encoding=encoding)
        lat, lon = file.positions()
        return bad_lines.dropped_from(file.text.assign(lat=lat, lon=lon))


def _in_usual_case(words: pd.Series) -> pd.Series:
    commonest_first = words.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    usual = pd.Series(commonest_first, commonest_first.str.casefold())
    return words.str.casefold().map(usual[~usual.index.duplicated()]).astype("str")


def _parse_corrections(file: SideFile, settings: InputSettings) -> pd.DataFrame:
    action = file.text.action.str.lower().str.replace(r"[\s-]+", "_", regex=True)
    file.bad_lines.add(~action.isin(ACTIONS), f"its action must be one of {', '.join(ACTIONS)}")
    whole_days = action == "exclude_day"
    start, end = file.times(["started_at", "finished_at"], settings.timezone, settings.date_order, whole_days)
    is_range_of_dates = (start.is_date | end.is_date) & end.time.notna() & (end.time != start.time)
    file.bad_lines.add(is_range_of_dates, "a date takes no finished_at; give each day a line of its own")
    value = file.words("value")
    mode = map_modes(value, settings.modes)
    names_a_mode = action.isin(["set_mode", "add_trip"]) | ((action == "split_leg") & value.notna())
    file.bad_lines.add(names_a_mode & mode.isna(), f"its value must be a mode: {', '.join(MODES)}")
    lat, lon = file.positions()
    return pd.DataFrame(
        {
            "subject": file.text.subject,
            "started_at": start.time,
            "finished_at": end.time.fillna(start.time),
            "action": action,
            "value": value.mask(names_a_mode, mode),
            "day": start.time.dt.tz_localize(None).dt.normalize().where(start.is_date),
            "lat": lat,
            "lon": lon,
            "distance_m": file.numbers("distance_m"),
        }
    )


def _check_corrections(rows: pd.DataFrame, bad_lines: BadLines) -> None:
    is_instant = rows.finished_at == rows.started_at
    bad_lines.add(rows.finished_at < rows.started_at, "it finishes before it starts")
    bad_lines.add((rows.action == "add_stop") & is_instant, "an added stop needs a later finished_at")
    bad_lines.add((rows.action == "add_trip") & is_instant, "an added trip needs a later finished_at")
    bad_lines.add((rows.action == "split_leg") & ~is_instant, "a leg is split at one instant, with no finished_at")
    bad_lines.add(rows.distance_m < 0, "its distance_m must be 0 or more")
    bad_lines.add((rows.action == "set_purpose") & rows.value.isna(), "its value must be the purpose")


def _check_overlaps(rows: pd.DataFrame, bad_lines: BadLines) -> None:
    rows = rows[rows.finished_at > rows.started_at]
    for actions in (["add_stop", "add_trip"], ["set_mode"]):
        in_order = rows[rows.action.isin(actions)].sort_values(["started_at", "finished_at"])
        latest_end = in_order.groupby("subject").finished_at.cummax()
        earlier_end = latest_end.groupby(in_order.subject).shift()
        bad_lines.add(in_order.started_at < earlier_end, f"it overlaps another {' or '.join(actions)}")
