"""The anomalies stage."""

from functools import partial
from types import SimpleNamespace

import pandas as pd

from tripmill.detours import RoadCosts, score_detours
from tripmill.errors import InputError
from tripmill.readers import read_table
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.settings.detours import DetourSettings
from tripmill.tasks.batches import Frames
from tripmill.tasks.roads import roads_of
from tripmill.tasks.scopes import per_trip
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

READS = ("fixes", "trips", "routes", "traversals", "matched_fixes")
VERDICTS = ["detour", "honest", "unsure"]
Z_95 = 1.959964


@Stage(
    reads=READS,
    writes=("anomalies", "vehicle_rates", "verdicts"),
    settings=tuple(f"detours.{name}" for name in DetourSettings.model_fields if name != "verdicts"),
    models=("roads", "costs"),
    always=True,  # a new verdict must not have every trip judged again
)
def anomalies(work: Work) -> None:
    """Judge each trip against the best route, rate the vehicles, and take in reviewers' verdicts."""
    options, roads, model = work.settings.detours, roads_of(work), work.stored_model("costs")
    if not options.judge or roads is None or model is None:
        work.skip("no road map" if roads is None else "detours.judge is off")
        return
    verdicts = _given_verdicts(work)
    if work.rebuild or work.changed(*READS):
        costs = RoadCosts.from_json(model.content)
        per_trip(work, partial(_judged, roads, costs, model.version, work.settings), *READS)
        roads.derived.clear()  # the routers of a large map take much memory
        work.replace("vehicle_rates", work.query("anomalies/rates", z=Z_95))
    work.replace("verdicts", work.query("anomalies/verdicts", given=verdicts))
    if unknown := len(verdicts) - work.count("verdicts"):
        work.notes.append(f"{unknown:,} verdicts name no trip")
    work.metric("verdicts_without_trip", unknown)
    work.metrics(work.record("anomalies/figures", gamma=options.gamma, published=not options.benefit_of_doubt))
    work.metrics(dict(work.execute("anomalies/reasons").fetchall()))


def _judged(
    roads: Roads,
    costs: RoadCosts,
    version: str,
    settings: Settings,
    fixes: pd.DataFrame,
    trips: pd.DataFrame,
    **matched: pd.DataFrame,
) -> Frames:
    found = score_detours(
        fixes, roads, trips, settings, matched=SimpleNamespace(**matched), costs=costs, threads=settings.run.threads
    )
    return {"anomalies": found.assign(model_version=version)}


def _given_verdicts(work: Work) -> pd.DataFrame:
    """The file's last word on each trip. A row with no verdict has not been reviewed yet."""
    name, columns = work.settings.detours.verdicts, ["trip_id", "verdict", "note"]
    if name == DetourSettings().verdicts and not work.project.path(name).exists():
        return pd.DataFrame(columns=columns, dtype="str")
    rows = read_table(work.project.path(name))
    if not {"trip_id", "verdict"} <= set(rows):
        raise InputError(f"{name} needs the columns trip_id and verdict, and may have note")
    rows = rows.reindex(columns=columns).astype("str").dropna(subset="verdict")
    rows["verdict"] = rows.verdict.str.lower()
    if len(wrong := rows[~rows.verdict.isin(VERDICTS) | rows.trip_id.isna()]):
        raise InputError(f"{name}, line {wrong.index[0]}: give a trip_id, and as its verdict {', '.join(VERDICTS)}")
    return rows.drop_duplicates("trip_id", keep="last")
