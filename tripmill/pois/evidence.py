"""What DMDO is given, and how much of it makes a place."""

import math

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.kernels import Ints
from tripmill.pois.anchors import DAY_S
from tripmill.pois.dmdo import BRIEF_STAY_S, Bars, Points, count
from tripmill.settings.pois import PoiSettings
from tripmill.spans import Spans

FARES = ["paid", "given"]
FEW_SUBJECT_DAYS = 10  # added to the data, so that a moment's pause on a single track makes no poi
CELL_SHARE = 0.25  # of a poi's evidence; cells with less would only chain places together
HOT_SPOT_CONTRAST = 8  # fares begin and end at every kerb, so a hot spot must hold this many times the usual
QUIET_CELLS = 20  # counted into the usual, so that a fleet that serves only two stands still has both


def halts_of(stops: pd.DataFrame, trips: pd.DataFrame, settings: PoiSettings) -> pd.DataFrame:
    """Every stop, pick-up and drop-off in order, with its position and its `amount` of evidence.

    A wait to change vehicles, or with a fare on board, may be a visit, but it is no evidence of a place:
    that is how junctions and jams look.
    """
    subjects = pd.Index(stops.subject.unique())
    stays = Spans.read(stops, subjects)
    is_wait = Spans.read(trips[trips.status == "paid"], subjects).cover((stays.start + stays.end) / 2)
    is_wait |= stops.is_transfer.to_numpy(bool) if "is_transfer" in stops else False
    fares = trips[trips.status.isin(FARES if settings.evidence == "fares" else [])]
    kinds = [
        stops[["subject", "stop_id", "started_at", "finished_at", "lat", "lon"]].assign(
            kind="stop", amount=np.where(is_wait, 0, stays.duration_s)
        ),
        _ends(fares, "pick_up", fares.started_at, "origin"),
        _ends(fares, "drop_off", fares.finished_at, "destination"),
    ]
    return pd.concat(kinds).sort_values(["subject", "started_at", "kind"], ignore_index=True)


def _ends(fares: pd.DataFrame, kind: str, time: pd.Series, end: str) -> pd.DataFrame:
    where = {"lat": fares[f"{end}_lat"], "lon": fares[f"{end}_lon"]}
    return fares[["subject", "trip_id"]].assign(
        started_at=time, finished_at=time, **where, kind=kind, amount=BRIEF_STAY_S
    )


def evidence_of(halts: pd.DataFrame, stop_points: pd.DataFrame | None) -> pd.DataFrame:
    """Rows of `subject, started_at, lat, lon, kind, amount` in order: the stop points if given, or else the halts."""
    if stop_points is not None:
        halts = stop_points.rename(columns={"time": "started_at"}).assign(kind="stop_point")
        halts = halts.sort_values(["subject", "started_at"], ignore_index=True)
    return halts[halts.amount > 0]


def points_of(evidence: pd.DataFrame, settings: PoiSettings) -> Points:
    """The same as arrays. A taxi counts afresh each day: in time a small fleet has called at every kerb."""
    subject = _subject_days(evidence) if settings.evidence == "fares" else pd.factorize(evidence.subject)[0]
    return Points(subject, *(np.array(evidence[name], np.float64) for name in ("lat", "lon", "amount")))


def choose_bars(evidence: pd.DataFrame, settings: PoiSettings) -> Bars:
    """Thresholds that rise with the amount of data, as the strongest of the chance meetings in it does."""
    region = settings.strictness * math.log(FEW_SUBJECT_DAYS + _subject_days(evidence).max(initial=-1) + 1)
    if settings.min_cell_weight is not None:
        return Bars(settings.min_cell_weight, region)
    kerbs = count(points_of(evidence[evidence.kind.isin(["pick_up", "drop_off"])], settings), settings)[0].weight
    usual = float(kerbs.sum()) / (len(kerbs) + QUIET_CELLS)
    return Bars(max(CELL_SHARE * region, HOT_SPOT_CONTRAST * usual), region)


def _subject_days(evidence: pd.DataFrame) -> Ints:
    """A number for each subject's each day, by the sun."""
    day = (seconds(evidence.started_at) + evidence.lon.to_numpy(float) / 360 * DAY_S) // DAY_S
    numbers: Ints = pd.factorize((pd.factorize(evidence.subject)[0] << 32) + day.astype(np.int64))[0]
    return numbers
