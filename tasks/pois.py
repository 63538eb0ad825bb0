"""The pois stage: places, the visits to them, homes and workplaces, calls and voyages, and flows."""

from functools import partial

import numpy as np
import pandas as pd

from tripmill.pois import PoiTables, places_of
from tripmill.pois.dmdo import EvidenceThresholds
from tripmill.pois.evidence import PoiEvidence, choose_thresholds
from tripmill.pois.layers import read_layer
from tripmill.pois.stop_points import BIN_TOPS_MPS, SpeedThresholds, choose_speeds, speed_counts, sum_stop_points
from tripmill.settings.pois import PoiSettings
from tripmill.tasks.batches import Frames
from tripmill.tasks.models import FrozenModel, frozen_model
from tripmill.tasks.scopes import gather, per_day
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

_TABLES = tuple("tracked_flows" if name == "flows" else name for name in PoiTables._fields)


@stage(
    version=2,
    reads=("fixes", "coverage", "corrections", "stops", "trips", "trip_modes"),
    writes=(*_TABLES, "stop_points"),
    settings=("pois",),
    files=("pois.names", "pois.zones"),
    fits=("speeds", "pois"),
)
def pois(work: Work) -> Result:
    """Find the places. Only new days' fixes are read; the clustering is redone whole, from small tables."""
    settings = work.settings.pois
    names = _layer(work, "pois.names", settings.names, settings.name_column)
    zones = _layer(work, "pois.zones", settings.zones, settings.zone_column)

    models = []
    figures: dict[str, float] = {}
    if settings.reads_fixes:
        speed_model = _update_stop_points(work)
        models.append(speed_model)
        figures |= speed_model.content
    else:
        work.retire("stop_points")
    stop_points = work.read("stop_points") if settings.reads_fixes else None

    stops = work.query("pois/stops")
    trips = work.query("pois/trips")
    corrections = work.read("corrections")
    observed = PoiEvidence.of(stops, trips, stop_points, settings, corrections)

    def fit() -> dict[str, float]:
        return choose_thresholds(observed.evidence, settings)._asdict()

    model = frozen_model(work, "pois", len(observed.evidence), fit)
    thresholds = EvidenceThresholds(**model.content)
    places = places_of(observed, thresholds, settings, names, zones)
    for table, rows in zip(_TABLES, places, strict=True):
        work.replace(table, rows)
    figures |= {"min_cell_weight": thresholds.cell, "min_evidence": thresholds.region, **work.record("pois/figures")}
    return Result(rows=len(places.pois), figures=figures, models=[*models, model])


def _layer(work: Work, setting: str, path: str | None, name_column: str) -> pd.DataFrame | None:
    return read_layer(work.file(setting, path), name_column) if path else None


def _update_stop_points(work: Work) -> FrozenModel:
    """Bring `stop_points` up to date, and give the model of the speeds under which a fix is slow."""
    settings = work.settings.pois

    def fit() -> dict[str, float]:
        counts = sum(gather(work, speed_counts, "fixes"), np.zeros(len(BIN_TOPS_MPS), np.int64))
        return choose_speeds(counts, settings)._asdict()

    model = frozen_model(work, "speeds", work.record("pois/fixes")["fixes"], fit)
    compute = partial(_sum_days, speeds=SpeedThresholds(**model.content), settings=settings)
    per_day(work.rebuilding_if(model.changed), compute, "fixes")
    return model


def _sum_days(fixes: pd.DataFrame, speeds: SpeedThresholds, settings: PoiSettings) -> Frames:
    return {"stop_points": sum_stop_points(fixes, speeds, settings)}
