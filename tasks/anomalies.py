"""The anomalies stage."""

from functools import partial
from types import SimpleNamespace

import pandas as pd

from tripmill.detours import Peers, RoadCosts, score_detours
from tripmill.detours.scoring import MATCHED_COLUMNS
from tripmill.roads import Roads
from tripmill.settings import Settings
from tripmill.tasks.batches import Columns, Frames
from tripmill.tasks.models import stored_model
from tripmill.tasks.peers import peers_of
from tripmill.tasks.roads import roads_of
from tripmill.tasks.scopes import per_trip
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

_MATCHED = [Columns(table, ["trip_id", *names], is_large=True) for table, names in MATCHED_COLUMNS.items()]


@stage(
    version=4,
    reads=("fixes", "trips", *MATCHED_COLUMNS, "coverage"),
    rebuilds_on=("road_map", "peer_rides"),
    writes=("anomalies",),
    settings=("detours", "tariff"),
    consults=("detours.verdicts",),
    models=("costs", "peers"),
)
def anomalies(work: Work) -> Result:
    """Judge each trip by other vehicles' rides between the same places, or against the best route."""
    settings = work.settings.detours
    if not settings.judge:
        return Result(skipped="detours.judge is off")
    roads = roads_of(work)
    if roads is None and not settings.benefit_of_doubt:
        return Result(skipped="no road map")

    model = stored_model(work, "costs")
    costs = RoadCosts.from_json(model.content) if roads and model else None
    peers = peers_of(work) if settings.benefit_of_doubt and work.count("trips") else None
    matched = _MATCHED if roads else []
    rows = per_trip(work, partial(_judged, roads, costs, peers, work.settings), "fixes", "trips", *matched)
    if roads:
        roads.derived.clear()  # the routers of a large map take much memory
    shares = work.record("anomalies/figures", gamma=settings.gamma, published=not settings.benefit_of_doubt)
    return Result(rows=rows, figures=shares | work.figures("anomalies/reasons"))


def _judged(
    roads: Roads | None,
    costs: RoadCosts | None,
    peers: Peers | None,
    settings: Settings,
    fixes: pd.DataFrame,
    trips: pd.DataFrame,
    **matched_frames: pd.DataFrame,
) -> Frames:
    matched = SimpleNamespace(**matched_frames) if roads else None
    threads = settings.run.threads
    judged = score_detours(fixes, roads, trips, settings, matched=matched, costs=costs, peers=peers, threads=threads)
    return {"anomalies": judged}
