"""The stages that measure ships' tracks against the coast. A project with no voyages imports nothing for them."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from tripmill.pois.layers import read_layer
from tripmill.settings.ships import ShipSettings
from tripmill.tasks.batches import Frames
from tripmill.tasks.scopes import per_day, per_timeline, per_trip
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.tracks import ordered

if TYPE_CHECKING:
    from tripmill.ships.coast import Coast

_NO_SHIPS = Result(skipped="no voyages")


@stage(
    version=1,
    reads=("fixes", "coverage", "stops"),
    writes=("moorings",),
    settings=("pois.voyages", "ships.coast"),
    files=("ships.land",),
)
def moorings(work: Work) -> Result:
    """Measure how far from the shore each ship stopped, and how far it swung."""
    if not work.settings.pois.voyages:
        return _NO_SHIPS
    return Result(rows=per_timeline(work, partial(_moorings, coast=_coast_of(work)), "fixes", "stops"))


@stage(
    version=1,
    reads=("fixes", "coverage", "stops", "trips"),
    writes=("passages", "turnarounds", "heard_spans"),
    settings=("pois.voyages", "ships.coast", "ships.berth_m", "ships.min_turnaround_s", "ships.max_silence_s"),
    files=("ships.land",),
)
def passages(work: Work) -> Result:
    """Cut ships' trips at turnarounds and long silences, and note when each ship was heard."""
    if not work.settings.pois.voyages:
        return _NO_SHIPS
    own_coast = _coast_of(work)
    settings = work.settings.ships
    per_day(work, partial(_heard_spans, coast=own_coast, settings=settings), "fixes")
    cut = partial(_cut_trips, coast=own_coast, settings=settings)
    return Result(rows=per_trip(work, cut, "fixes", "stops", "trips"))


@stage(version=2, reads=("pois",), writes=("coast",), settings=("pois.voyages", "ships.coast"), files=("ships.land",))
def coast(work: Work) -> Result:
    """Store the land around the pois, for maps."""
    if not work.settings.pois.voyages:
        return _NO_SHIPS
    from tripmill.ships.outlines import land_around

    pois = work.read("pois")
    index = None if pois.empty else _coast_of(work).index()
    if index is None:
        return Result(skipped="no coast or no pois")
    return Result(rows=work.replace("coast", land_around(index, pois)))


def _coast_of(work: Work) -> "Coast":
    """The project's coast. The stage must declare `ships.coast` and the file `ships.land`."""
    from tripmill.ships.coast import Coast

    settings = work.settings.ships
    land = read_layer(work.file("ships.land", settings.land), None) if settings.land else None
    return Coast(settings, land)


def _moorings(fixes: pd.DataFrame, stops: pd.DataFrame, coast: "Coast") -> Frames:
    from tripmill.ships.moorings import find_moorings

    return {"moorings": find_moorings(ordered(fixes), stops, coast)}


def _heard_spans(fixes: pd.DataFrame, coast: "Coast", settings: ShipSettings) -> Frames:
    from tripmill.ships.silences import find_heard_spans

    return {"heard_spans": find_heard_spans(ordered(fixes), coast, settings)}


def _cut_trips(
    fixes: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, coast: "Coast", settings: ShipSettings
) -> Frames:
    from tripmill.ships.passages import cut_trips

    return cut_trips(ordered(fixes), stops, trips, coast, settings)._asdict()
