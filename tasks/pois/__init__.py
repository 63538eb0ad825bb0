"""The pois stage: places, the visits to them, homes and workplaces, calls and voyages, and flows."""

from functools import partial

import numpy as np
import pandas as pd

from tripmill.pois.dmdo import EvidenceThresholds
from tripmill.pois.evidence import choose_thresholds
from tripmill.pois.layers import read_layer
from tripmill.pois.stop_points import BIN_TOPS_MPS, SpeedThresholds, choose_speeds, speed_counts, sum_stop_points
from tripmill.pois.tables import UserLayers
from tripmill.readers.side_files import BadLines
from tripmill.settings.pois import PoiSettings
from tripmill.tasks.bad_lines import bad_lines_check
from tripmill.tasks.batches import Frames
from tripmill.tasks.models import FrozenModel, frozen_model
from tripmill.tasks.pois.land import LAND_TABLES, PLACE_TABLES, on_land, store_places
from tripmill.tasks.scopes import gather, per_day
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

_SHIP_TABLES = ("moorings", "passages", "turnarounds", "heard_spans", "subject_attributes")


@stage(
    version=6,
    reads=("fixes", "coverage", "corrections", "stops", "trips", "trip_modes", "forgotten", *_SHIP_TABLES),
    writes=(*PLACE_TABLES, *LAND_TABLES, "stop_points"),
    settings=("pois", "ships", "stops.silence_s", "input.encoding"),
    files=("pois.names", "pois.zones"),
    fits=("speeds", "pois"),
)
def pois(work: Work) -> Result:
    """Find the places, and the visits and flows that belong to them."""
    settings = work.settings.pois
    bad_lines = BadLines()
    layers = _layers(work, bad_lines)
    checks = [bad_lines_check(work, "places", settings.names, bad_lines)] if settings.names else []

    models = []
    figures: dict[str, float] = {}
    if settings.reads_fixes:
        speed_model = _update_stop_points(work)
        models.append(speed_model)
        figures |= speed_model.content
    else:
        work.retire("stop_points")
    stop_points = work.read("stop_points") if settings.reads_fixes else None

    model = (_at_sea if settings.voyages else on_land)(work, stop_points, layers)
    thresholds = EvidenceThresholds(**model.content)
    figures |= {"min_cell_weight": thresholds.cell, "min_evidence": thresholds.region, **work.record("pois/figures")}
    return Result(rows=work.count("pois"), figures=figures, checks=checks, models=[*models, model])


def _at_sea(work: Work, stop_points: pd.DataFrame | None, layers: UserLayers) -> FrozenModel:
    from tripmill.ships.places import SeaEvidence, sea_tables
    from tripmill.ships.tracks import ShipTracks

    settings = work.settings
    tracks = ShipTracks._make(work.read(table) for table in ShipTracks._fields)
    observed = SeaEvidence.of(work.query("pois/stop_positions"), tracks, stop_points, settings)
    evidence = observed.evidence
    model = frozen_model(work, "pois", len(evidence), lambda: choose_thresholds(evidence, settings.pois)._asdict())
    thresholds = EvidenceThresholds(**model.content)
    attributes = work.read("subject_attributes")
    store_places(work, sea_tables(observed, thresholds, settings, layers, attributes, work.read("corrections")))
    for table in LAND_TABLES:
        work.retire(table)
    return model


def _layers(work: Work, bad_lines: BadLines) -> UserLayers:
    """The user's layers. The lines of a list of places that cannot be read are added to `bad_lines`."""
    settings = work.settings.pois
    names = zones = None
    if settings.names:
        file = work.file("pois.names", settings.names)
        names = read_layer(file, settings.name_column, work.settings.input, bad_lines)
    if settings.zones:
        zones = read_layer(work.file("pois.zones", settings.zones), settings.zone_column, work.settings.input)
    return UserLayers(names, zones)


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
