"""The pois stage: places, the visits to them, homes and workplaces, calls and voyages, and flows."""

from functools import partial

import numpy as np
import pandas as pd

from tripmill.clock import local_days, seconds
from tripmill.pois import Places, Sightings, places_of
from tripmill.pois.dmdo import Bars
from tripmill.pois.evidence import choose_bars
from tripmill.pois.layers import read_layer
from tripmill.pois.stop_points import BIN_TOPS_MPS, Speeds, choose_speeds, speed_counts, sum_stop_points
from tripmill.settings.pois import PoiSettings
from tripmill.survey.corrections import is_excluded
from tripmill.tasks.scopes import gather, per_day
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work


@Stage(
    reads=("fixes", "coverage", "corrections", "stops", "trips", "trip_modes"),
    writes=(*Places._fields, "stop_points"),
    settings=("pois",),
    files=("pois.names", "pois.zones"),
    trains=True,
)
def pois(work: Work) -> None:
    """Find the places. Only new days' fixes are read; the clustering is redone whole, from small tables."""
    settings = work.settings.pois
    names, zones = (
        read_layer(work.project.path(path), column) if path else None
        for path, column in ((settings.names, settings.name_column), (settings.zones, settings.zone_column))
    )
    seen = Sightings.of(work.query("pois/stops"), _trips(work), _stop_points(work), settings)
    bars = Bars(
        **work.model("pois", len(seen.evidence), lambda: choose_bars(seen.evidence, settings)._asdict()).content
    )
    for table, rows in places_of(seen, bars, settings, names, zones)._asdict().items():
        work.replace(table, rows)
    work.metrics({"min_cell_weight": bars.cell, "min_evidence": bars.region, **work.record("pois/figures")})


def _trips(work: Work) -> pd.DataFrame:
    """The trips, but for those of days that the analyst has excluded."""
    trips, corrections = work.query("pois/trips"), work.read("corrections")
    if corrections.empty:
        return trips
    lat, lon = trips.origin_lat.to_numpy(), trips.origin_lon.to_numpy()
    starts = trips[["subject"]].assign(day=local_days(seconds(trips.started_at), lat, lon), lat=lat, lon=lon)
    return trips[~is_excluded(starts, corrections)]


def _stop_points(work: Work) -> pd.DataFrame | None:
    settings = work.settings.pois
    if not settings.reads_fixes:
        work.retire("stop_points")
        return None

    def fit() -> dict[str, float]:
        counts = sum(gather(work, speed_counts, "fixes"), np.zeros(len(BIN_TOPS_MPS), np.int64))
        return choose_speeds(counts, settings)._asdict()

    speeds = Speeds(**work.model("speeds", work.record("pois/fixes")["fixes"], fit).content)
    work.metrics(speeds._asdict())
    per_day(work, partial(_sum_days, speeds=speeds, settings=settings), "fixes")
    return work.read("stop_points")


def _sum_days(fixes: pd.DataFrame, speeds: Speeds, settings: PoiSettings) -> dict[str, pd.DataFrame]:
    return {"stop_points": sum_stop_points(fixes, speeds, settings)}
