"""Tours: the chains of trips that lead from home back to home."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.ids import content_ids
from tripmill.modes import main_modes
from tripmill.settings import Settings
from tripmill.spans import Spans
from tripmill.survey.ids import is_among

# By judgement: a ride underground is untracked for less than this, and a longer gap may well hide a visit home.
LONGEST_GAP_S = 3600.0
SHORTEST_LOOP_M = 300.0  # a shorter trip from home to home is most likely the position wandering indoors


def tour_ids(trips: pd.DataFrame, stops: pd.DataFrame, subjects: pd.Index) -> pd.Series:
    """The id of the tour that each trip is part of, or null.

    The trips are all the classified trips in order, each with `is_counted`. Each stop has `is_home`. A tour must be
    whole in the trip file, so a chain with a trip on a day that is not valid is no tour. A trip that is too short to
    count is part of no tour, though it may be the one that reaches home.
    """
    home_stop_ids = stops.stop_id[stops.is_home]
    trips = trips.assign(
        leaves_home=is_among(trips.origin_stop_id, home_stop_ids),
        reaches_home=is_among(trips.destination_stop_id, home_stop_ids),
        is_missing=(trips.scope != "none") & ~trips.is_counted,
    )
    begins_chain = trips.leaves_home | trips.reaches_home.shift(fill_value=False) | _follows_gap(trips, stops, subjects)
    chains = trips.groupby(begins_chain.cumsum())
    is_closed = chains.leaves_home.transform("first") & chains.reaches_home.transform("last")
    is_wandering = trips.leaves_home & trips.reaches_home & (trips.distance_m < SHORTEST_LOOP_M) & ~trips.is_added
    is_in_tour = is_closed & ~is_wandering & ~chains.is_missing.transform("any") & trips.is_counted
    ids = content_ids("o", trips.subject, seconds(chains.started_at.transform("first")))
    return pd.Series(ids, trips.index).where(is_in_tour)


def _follows_gap(trips: pd.DataFrame, stops: pd.DataFrame, subjects: pd.Index) -> np.ndarray:
    """Whether each trip is its subject's first, or there is much untracked time since the trip before it."""
    spans = Spans.read(trips, subjects)
    later = np.flatnonzero(np.diff(spans.track) == 0) + 1
    pauses = Spans(spans.end[later - 1], spans.start[later])
    untracked_s = pauses.duration_s - pauses.shared_s(Spans.read(stops, subjects))
    follows_gap = np.ones(len(trips), bool)
    follows_gap[later] = untracked_s > LONGEST_GAP_S
    return follows_gap


def tours(trip_file: pd.DataFrame, legs: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """A frame like `tours`, from a frame like `survey_trips` in order."""
    trips = trip_file.dropna(subset="tour_id")
    table = trips.groupby(["subject", "tour_id"], sort=False, as_index=False).agg(
        day=("day", "first"),
        weight=("weight", "first"),
        started_at=("started_at", "first"),
        finished_at=("finished_at", "last"),
        trips=("trip_id", "size"),
        distance_m=("distance_m", "sum"),
        travel_s=("duration_s", "sum"),
    )
    tour_legs = legs.merge(trips[["trip_id", "tour_id"]])
    modes = main_modes(tour_legs.assign(trip_id=tour_legs.tour_id), settings).set_index("trip_id").main_mode
    return table.assign(
        purpose=table.tour_id.map(_purposes(trips)).astype("str"),
        main_mode=table.tour_id.map(modes).astype("str"),
    )


def _purposes(trips: pd.DataFrame) -> pd.Series:
    """For each tour id: `work` if the tour goes there, or else the purpose of its longest stop, which may be null."""
    next_departure = trips.groupby("tour_id").started_at.shift(-1)
    stays = trips[["tour_id", "destination_purpose"]].assign(
        is_work=trips.destination_purpose.str.lower() == "work",
        duration=next_departure - trips.finished_at,
    )
    main_last = stays.dropna(subset="duration").sort_values(["is_work", "duration"], kind="stable")
    return main_last.drop_duplicates("tour_id", keep="last").set_index("tour_id").destination_purpose
