"""The analyst's own files: corrections, weights, subjects and verdicts.

Each reader leaves out the lines that cannot be used, and adds them to `bad_lines`. If none is given, it raises.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.readers.columns import recognise
from tripmill.readers.mode_words import map_modes
from tripmill.readers.side_files import BadLines, collecting, parse_times, read_table
from tripmill.settings.input import InputSettings
from tripmill.settings.modes import MODES

ACTIONS = ("add_stop", "remove_stop", "set_mode", "set_purpose", "exclude_day")
VERDICTS = ("detour", "honest", "unsure")


def read_corrections(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.DataFrame:
    """A frame like the table `corrections`."""
    settings = settings or InputSettings()
    with collecting(bad_lines, path) as bad_lines:
        needed = ["subject", "started_at", "action"]
        text = _columns(path, settings.encoding, needed, ["finished_at", "value", "lat", "lon"], bad_lines)
        rows = _parse_corrections(text, str(path), settings, bad_lines)
        has_place = text.lat.notna() | text.lon.notna()
        _check_corrections(rows, has_place, bad_lines)
        rows = bad_lines.dropped_from(rows).drop_duplicates()
        _check_overlaps(rows, bad_lines)
        rows = bad_lines.dropped_from(rows)
        return rows.assign(line=rows.index).reset_index(drop=True)


def read_weights(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.Series:
    """Each subject's weight, from a file of `subject, weight`."""
    encoding = (settings or InputSettings()).encoding
    with collecting(bad_lines, path) as bad_lines:
        text = _columns(path, encoding, ["subject", "weight"], [], bad_lines)
        weight = _numbers(text.weight)
        bad_lines.add(
            ~np.isfinite(weight) | (weight < 0), "its weight must be a number, 0 or more, with a decimal point"
        )
        bad_lines.add(bad_lines.dropped_from(text).subject.duplicated(), "its subject already has a weight")
        return bad_lines.dropped_from(text.assign(weight=weight)).set_index("subject").weight


def read_subjects(
    path: str | Path, settings: InputSettings | None = None, bad_lines: BadLines | None = None
) -> pd.DataFrame:
    """A person file or a register as text, with a row for each `subject`. The ids may stand under any usual header."""
    with collecting(bad_lines, path) as bad_lines:
        text = read_table(path, encoding=(settings or InputSettings()).encoding, bad_lines=bad_lines)
        id_headers = [header for header in text if header == "subject"]
        id_headers += [
            header for header, column in zip(text, recognise(list(text), {}), strict=True) if column == "subject"
        ]
        if not id_headers:
            raise InputError(f"{path} has no column subject; give that name to the column of ids")
        text = text.rename(columns={id_headers[0]: "subject"})
        bad_lines.add(text.subject.isna(), "it has no subject")
        bad_lines.add(text.subject.duplicated(), "an earlier line has the same subject")
        return bad_lines.dropped_from(text)


def read_verdicts(path: str | Path, bad_lines: BadLines | None = None) -> pd.DataFrame:
    """The file's last word on each trip, as `line, trip_id, verdict, note`. A row with no verdict is left out."""
    with collecting(bad_lines, path) as bad_lines:
        text = read_table(path, bad_lines=bad_lines)
        if not {"trip_id", "verdict"} <= set(text):
            raise InputError(f"{path} needs the columns trip_id and verdict, and may have note")
        rows = text.reindex(columns=["trip_id", "verdict", "note"]).astype("str").dropna(subset="verdict")
        rows["verdict"] = rows.verdict.str.lower()
        bad_lines.add(rows.trip_id.isna(), "it has no trip_id")
        bad_lines.add(~rows.verdict.isin(VERDICTS), f"its verdict must be one of {', '.join(VERDICTS)}")
        return bad_lines.dropped_from(rows).drop_duplicates("trip_id", keep="last").reset_index()


def _parse_corrections(text: pd.DataFrame, file: str, settings: InputSettings, bad_lines: BadLines) -> pd.DataFrame:
    action = text.action.str.lower().str.replace(r"[\s-]+", "_", regex=True)
    bad_lines.add(~action.isin(ACTIONS), f"its action must be one of {', '.join(ACTIONS)}")
    is_date = (action == "exclude_day") & text.started_at.str.fullmatch(r"\d{4}-\d\d-\d\d")
    bad_lines.add(is_date & text.finished_at.notna(), "a date takes no finished_at; give each day a line of its own")

    def times(column: pd.Series) -> pd.Series:
        return parse_times(column, settings.timezone, file, date_order=settings.date_order, bad_lines=bad_lines)

    start = times(text.started_at.mask(is_date, text.started_at + "T12:00:00Z"))
    return pd.DataFrame(
        {
            "subject": text.subject,
            "started_at": start,
            "finished_at": times(text.finished_at).fillna(start),
            "action": action,
            "value": text.value.mask(action == "set_mode", map_modes(text.value, settings.modes)),
            "day": start.dt.tz_localize(None).dt.normalize().where(is_date),
            "lat": _numbers(text.lat),
            "lon": _numbers(text.lon),
        }
    )


def _check_corrections(rows: pd.DataFrame, has_place: pd.Series, bad_lines: BadLines) -> None:
    is_instant = rows.finished_at == rows.started_at
    is_on_earth = (rows.lat.abs() <= 90) & (rows.lon.abs() <= 180)
    bad_lines.add(rows.finished_at < rows.started_at, "it finishes before it starts")
    bad_lines.add((rows.action == "add_stop") & is_instant, "an added stop needs a later finished_at")
    bad_lines.add((rows.action == "set_mode") & rows.value.isna(), f"its value must be a mode: {', '.join(MODES)}")
    bad_lines.add((rows.action == "set_purpose") & rows.value.isna(), "its value must be the purpose")
    bad_lines.add(has_place & ~is_on_earth, "its lat and lon must both be degrees, or both be empty")


def _check_overlaps(rows: pd.DataFrame, bad_lines: BadLines) -> None:
    for action in ("add_stop", "set_mode"):
        in_order = rows[rows.action == action].sort_values(["started_at", "finished_at"])
        latest_end = in_order.groupby("subject").finished_at.cummax()
        earlier_end = latest_end.groupby(in_order.subject).shift()
        bad_lines.add(in_order.started_at < earlier_end, f"it overlaps another {action}")


def _columns(
    path: str | Path, encoding: str, needed: list[str], optional: list[str], bad_lines: BadLines
) -> pd.DataFrame:
    text = read_table(path, encoding=encoding, bad_lines=bad_lines)
    missing = [name for name in needed if name not in text]
    if missing:
        raise InputError(f"{path} has no column {missing[0]}; its header should be {', '.join(needed + optional)}")
    for name in needed:
        bad_lines.add(text[name].isna(), f"it has no {name}")
    return bad_lines.dropped_from(text).reindex(columns=needed + optional).astype("str")


def _numbers(text: pd.Series) -> pd.Series:
    return pd.to_numeric(text, errors="coerce").astype(float)
