"""The peers stage, and the model that it hands to later stages."""

from functools import partial
from typing import Any

import pandas as pd

from tripmill.detours.peers import MOST_RIDES, Peers, fit_peers, paid_rides, summarise_rides
from tripmill.tasks.batches import EARLIEST
from tripmill.tasks.models import frozen_model, stored_model
from tripmill.tasks.scopes import gather
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.tracks import ordered
from tripmill.warehouse.connection import as_frame
from tripmill.warehouse.lines import unpacked


@stage(
    version=1,
    reads=("fixes", "coverage", "trips"),
    writes=("peer_rides",),
    settings=("detours.judge", "detours.benefit_of_doubt", "detours.min_halt_s"),
    fits=("peers",),
)
def peers(work: Work) -> Result:
    """Learn what the fleet's rides are usually like, when a refit is due."""
    settings = work.settings.detours
    if not settings.judge:
        return Result(skipped="detours.judge is off")
    if not settings.benefit_of_doubt:
        return Result(skipped="the paper's method has no peers")
    trip_count = work.count("trips")
    if not trip_count:
        return Result(skipped="no trips")

    def fit() -> dict[str, Any]:
        # Twice as many trips are read as the model can hold, since some are too short to count.
        since = work.record("peers/newest", most=2 * MOST_RIDES, earliest=EARLIEST)["since"]
        summarise = partial(_summaries, settings.min_halt_s)
        summaries = pd.concat(gather(work, summarise, "fixes", "trips", of="trips", since=since))
        fitted = fit_peers(summaries[summaries.started_at >= since])
        work.replace("peer_rides", fitted.rides)
        return fitted.to_json()

    stored = stored_model(work, "peers")
    has_lost_rides = stored is not None and stored.content["rides"] != work.count("peer_rides")  # as after a skip
    model = frozen_model(work, "peers", trip_count, fit, is_stale=has_lost_rides)
    figures = {name: model.content[name] for name in ("rides", "turn_backs", "calls_at_turn_backs")}
    return Result(rows=model.content["rides"] if model.changed else 0, figures=figures, models=[model])


def peers_of(work: Work) -> Peers | None:
    """The project's peers, if they have been learned. The stage must declare the model, and the table `peer_rides`."""
    model = stored_model(work, "peers")
    if model is None:
        return None
    stored = work.execute("peers/rides").to_arrow_table()
    rides = as_frame(stored.drop_columns(["geometry_lons", "geometry_lats"]))
    rides["geometry"] = unpacked(stored["geometry_lons"], stored["geometry_lats"])
    return Peers.from_json(model.content, rides)


def _summaries(min_halt_s: float, fixes: pd.DataFrame, trips: pd.DataFrame) -> pd.DataFrame:
    return summarise_rides(paid_rides(ordered(fixes), trips), min_halt_s)
