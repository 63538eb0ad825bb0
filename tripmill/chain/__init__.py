"""The whole pipeline as one call on frames. Each step is a module here, and calls what the stages call."""

import pandas as pd

from tripmill.arguments import checked_settings, checked_threads
from tripmill.chain import fleet, map_names, places, records, routes, survey, travel
from tripmill.chain.given import Given, Tables
from tripmill.checked_tables import checked_corrections
from tripmill.matching.selection import needs_paths
from tripmill.names import checked_features
from tripmill.roads.network import Roads, checked_roads
from tripmill.settings import Settings
from tripmill.transit import Transit, checked_transit

_STEPS = (records, travel, places, map_names, routes, fleet, survey)


def process(
    fixes: pd.DataFrame,
    settings: Settings | None = None,
    *,
    diary: pd.DataFrame | None = None,
    subjects: pd.DataFrame | None = None,
    roads: Roads | None = None,
    transit: Transit | None = None,
    features: pd.DataFrame | None = None,
    corrections: pd.DataFrame | None = None,
    verdicts: pd.DataFrame | None = None,
    weights: pd.Series | None = None,
    names: pd.DataFrame | None = None,
    zones: pd.DataFrame | None = None,
    land: pd.DataFrame | None = None,
    threads: int | None = None,
) -> Tables:
    """Clean raw records and run every stage on them, giving the tables that a project's first run would publish.

    The result is a dictionary of frames by the tables' names, which can also be read as attributes. A stage whose input
    is absent, such as matching without `roads`, adds no table. Settings that name files are not followed: pass the
    frames instead.
    """
    settings = checked_settings(settings)
    if roads is not None and not needs_paths(settings):
        roads = checked_roads(roads).without_paths()
    given = Given(
        fixes=fixes,
        settings=settings,
        diary=diary,
        subjects=subjects,
        roads=roads,
        transit=checked_transit(transit),
        features=checked_features(features),
        corrections=checked_corrections(corrections),
        verdicts=verdicts,
        weights=weights,
        names=names,
        zones=zones,
        land=land,
        threads=checked_threads(threads),
    )
    tables = Tables()
    for step in _STEPS:
        tables.update(step.compute(given, tables))
    return tables
