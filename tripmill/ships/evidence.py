"""The evidence of ports and of other places at sea that DMDO is given."""

import numpy as np
import pandas as pd

from tripmill.pois.distances import apart_m
from tripmill.pois.evidence import evidence_of
from tripmill.pois.grid import grid_of, keys_of
from tripmill.settings.pois import PoiSettings
from tripmill.ships.timeline import as_visits

# A ship's evidence grows only with the logarithm of its time, so among many ships a pier with one ferry would be no
# port. These arrivals of a ship in one cell each count as another ship's. By judgement, the first few may be chance,
# and a few more are enough for a port in any amount of data.
_REGULAR_ARRIVALS = range(5, 9)
_COLUMNS = ["subject", "started_at", "lat", "lon", "kind", "amount", "is_at_berth", "repeat"]


def sea_evidence(halts: pd.DataFrame, stop_points: pd.DataFrame | None, settings: PoiSettings) -> pd.DataFrame:
    """Rows like those of `evidence_of`, from the halts of a `Timeline` and any `stop_points`.

    Each says whether it `is_at_berth`. Rows of one subject that differ in `repeat` count as different subjects.
    """
    seen = halts[~(halts.radius_m > 0)]
    stays = as_visits(seen).assign(amount=seen.duration_s, is_at_berth=seen.kind == "berth", repeat=0)
    stays = _with_cells(stays, settings)
    if settings.evidence == "slow_fixes":  # the paper knows no berths
        return evidence_of(stays, stop_points).assign(is_at_berth=True, repeat=0)[_COLUMNS]

    parts = [stays]
    if stop_points is not None:
        # At a berth, the time of lying still tells a ship that is moored from one that works along the bank.
        points = _with_cells(evidence_of(stays, stop_points), settings).assign(is_at_berth=True, repeat=0)
        has_points = stays.is_at_berth & _shares_a_cell(stays, points)
        parts = [stays[~has_points], points[_shares_a_cell(points, stays[stays.is_at_berth])]]
    evidence = pd.concat([*parts, _regular_arrivals(stays, settings)])
    evidence = evidence.sort_values(["subject", "repeat", "started_at", "kind"], ignore_index=True)
    return evidence.loc[evidence.amount > 0, _COLUMNS]


def _with_cells(rows: pd.DataFrame, settings: PoiSettings) -> pd.DataFrame:
    grid = grid_of(settings.cell_m, even=settings.even_cells)
    return rows.assign(cell=keys_of(grid, np.array(rows.lat, np.float64), np.array(rows.lon, np.float64)))


def _shares_a_cell(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Whether each row's subject has one of the others in the same cell."""
    pairs = [pd.MultiIndex.from_frame(frame[["subject", "cell"]]) for frame in (rows, others)]
    return np.asarray(pairs[0].isin(pairs[1]))


def _regular_arrivals(stays: pd.DataFrame, settings: PoiSettings) -> pd.DataFrame:
    """The berths that are among `_REGULAR_ARRIVALS`, counting the arrivals from another place."""
    previous = stays.shift()
    comes_from_elsewhere = (stays.subject == previous.subject) & (apart_m(stays, previous) > settings.width_m / 2)
    arrivals = stays[stays.is_at_berth & comes_from_elsewhere]
    arrivals = arrivals.assign(repeat=arrivals.groupby(["subject", "cell"]).cumcount() + 1)
    return arrivals[arrivals.repeat.isin(_REGULAR_ARRIVALS)]
