"""Showing a day as the next run will publish it, by running the same steps on the fixes around that day."""

import json
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version

import pandas as pd

from tripmill.chain.travel import travel_of
from tripmill.checked_tables import checked_corrections
from tripmill.errors import TripmillError
from tripmill.exclusions import is_excluded
from tripmill.modes import ModeModel
from tripmill.project import Project
from tripmill.report.days import DayView, days
from tripmill.survey.purposes import analyst_purposes
from tripmill.transit import Transit
from tripmill.warehouse import TABLES, Database, Writer, reading

_MEANING = ["started_at", "finished_at", "action", "value", "day", "lat", "lon", "distance_m"]


def show_corrected(project: Project, database: Database, day: DayView, corrections: pd.DataFrame) -> bool:
    """Let the database's queries see a day under its subject's corrections. False if those are the published ones."""
    published = database.query("review/corrections", subject=day.facts["subject"])
    if _as_text(published) == _as_text(corrections):
        return False
    _recompute(project, database, day, corrections)
    return True


def warm_up(project: Project) -> None:
    """Preview some day, so that the first edit need not wait for libraries and kernels to load."""
    with suppress(TripmillError, OSError), reading(project) as database:
        for day in days(database, database.records("report/sample_days", most=1)):
            _recompute(project, database, day, database.query("review/corrections", subject=day.facts["subject"]))


def _recompute(project: Project, database: Database, day: DayView, corrections: pd.DataFrame) -> None:
    settings = project.settings()
    subject = day.facts["subject"]
    corrections = checked_corrections(corrections)
    span = {"since_s": day.span.since_s, "until_s": day.span.until_s}
    fixes = database.query("review/fixes_around", subject=subject, **span)
    optional = [column.name for column in TABLES["fixes"].columns if not column.required]
    fixes = fixes.drop(columns=[name for name in optional if fixes[name].isna().all()])
    run_id = database.record("review/last_published")["run_id"]
    model, transit = _frozen(project, run_id, project.warehouse.stat().st_mtime_ns)
    tables = travel_of(fixes, corrections, settings, transit=transit, model=model, threads=1)

    typing = Writer(database.connection, run_id)
    for name, rows in tables.items():
        database.connection.execute(f"CREATE TEMP TABLE fresh_{name} AS {typing.typed_query(TABLES[name], rows)}")
    stops = tables.stops.reset_index(drop=True)
    purposes = stops[["stop_id"]].assign(purpose=analyst_purposes(stops, corrections, pd.Index([subject])))
    excluded = _is_excluded(day, corrections, settings.survey.day_start_h)
    database.execute("review/preview", purposes=purposes, subject=subject, day=day.facts["day"], is_excluded=excluded)


def _is_excluded(day: DayView, corrections: pd.DataFrame, day_start_h: int) -> bool:
    lat, lon = day.facts["first_position"] or (0.0, 0.0)
    row = {"subject": day.facts["subject"], "day": pd.Timestamp(day.facts["day"]), "lat": lat, "lon": lon}
    return bool(is_excluded(pd.DataFrame([row]), corrections, day_start_h)[0])


@lru_cache(maxsize=1)
def _frozen(project: Project, run_id: int, stamp: int) -> tuple[ModeModel | None, Transit]:
    """The mode model and the lines of the published run. `stamp` only tells the cache that the file is another."""
    with reading(project) as database:
        transit = Transit(database.read("transit_lines"), database.read("transit_stops"))
        stored = database.record("warehouse/model", name="modes")
        is_readable = database.record("warehouse/run", run=run_id).get("code") == version("tripmill")
    return (ModeModel.from_json(json.loads(stored["content"])) if stored and is_readable else None), transit


def _as_text(corrections: pd.DataFrame) -> str:
    """What some corrections say, in the order of their lines."""
    return str(checked_corrections(corrections).sort_values("line")[_MEANING].to_csv(index=False))
