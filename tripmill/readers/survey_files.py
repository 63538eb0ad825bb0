"""The analyst's own files: corrections, and person weights."""

from pathlib import Path

import numpy as np
import pandas as pd

from tripmill.errors import InputError
from tripmill.readers.mode_words import map_modes
from tripmill.readers.side_files import parse_times, read_table
from tripmill.settings.input import InputSettings
from tripmill.settings.modes import MODES

ACTIONS = ("add_stop", "remove_stop", "set_mode", "set_purpose", "exclude_day")


def read_corrections(path: str | Path, settings: InputSettings | None = None) -> pd.DataFrame:
    """A frame like the table `corrections`. A line that cannot be applied as written raises `InputError`."""
    settings = settings or InputSettings()
    text = _columns(path, settings, ["subject", "started_at", "action"], ["finished_at", "value", "lat", "lon"])
    action = text.action.str.lower().str.replace(r"[\s-]+", "_", regex=True)
    _refuse(path, ~action.isin(ACTIONS), f"its action must be one of {', '.join(ACTIONS)}")
    by_date = (action == "exclude_day") & text.started_at.str.fullmatch(r"\d{4}-\d\d-\d\d")
    _refuse(path, by_date & text.finished_at.notna(), "a date takes no finished_at; give each day a line of its own")
    times = text.started_at.mask(by_date, text.started_at + "T12:00:00Z"), text.finished_at
    start, end = (parse_times(time, settings.timezone, str(path), date_order=settings.date_order) for time in times)
    rows = pd.DataFrame(
        {
            "subject": text.subject,
            "started_at": start,
            "finished_at": end.fillna(start),
            "action": action,
            "value": text.value.mask(action == "set_mode", map_modes(text.value, settings.modes)),
            "day": start.dt.tz_localize(None).dt.normalize().where(by_date),
            "lat": pd.to_numeric(text.lat, errors="coerce").astype(float),
            "lon": pd.to_numeric(text.lon, errors="coerce").astype(float),
        }
    ).drop_duplicates()
    _check(path, rows, placed=text[["lat", "lon"]].notna().any(axis=1)[rows.index])
    return rows.reset_index(drop=True)


def read_weights(path: str | Path, settings: InputSettings | None = None) -> pd.Series:
    """Each subject's weight, from a file of `subject, weight`."""
    text = _columns(path, settings or InputSettings(), ["subject", "weight"], [])
    weights = pd.to_numeric(text.weight, errors="coerce").astype(float)
    _refuse(path, ~np.isfinite(weights) | (weights < 0), "its weight must be a number, 0 or more, with a decimal point")
    _refuse(path, text.subject.duplicated(), "its subject already has a weight")
    return weights.set_axis(text.subject)


def _check(path: str | Path, rows: pd.DataFrame, placed: pd.Series) -> None:
    action = rows.action
    _refuse(path, rows.finished_at < rows.started_at, "it finishes before it starts")
    _refuse(
        path, (action == "add_stop") & (rows.finished_at == rows.started_at), "an added stop needs a later finished_at"
    )
    _refuse(path, (action == "set_mode") & rows.value.isna(), f"its value must be a mode: {', '.join(MODES)}")
    _refuse(path, (action == "set_purpose") & rows.value.isna(), "its value must be the purpose")
    on_earth = (rows.lat.abs() <= 90) & (rows.lon.abs() <= 180)
    _refuse(path, placed & ~on_earth, "its lat and lon must both be degrees, or both be empty")
    for name in ("add_stop", "set_mode"):
        own = rows[action == name].sort_values(["started_at", "finished_at"])
        _refuse(path, own.started_at < own.groupby("subject").finished_at.shift(), f"it overlaps another {name}")


def _columns(path: str | Path, settings: InputSettings, needed: list[str], optional: list[str]) -> pd.DataFrame:
    text = read_table(path, encoding=settings.encoding)
    if missing := [name for name in needed if name not in text]:
        raise InputError(f"{path} has no column {missing[0]}; its header should be {', '.join(needed + optional)}")
    for name in needed:
        _refuse(path, text[name].isna(), f"it has no {name}")
    return text.reindex(columns=needed + optional).astype("str")


def _refuse(path: str | Path, wrong: pd.Series, why: str) -> None:
    if wrong.any():
        raise InputError(f"{path}, line {wrong.idxmax()}: {why}")
