"""The tables of a travel survey, from its stops, trips, legs and diaries."""

from typing import NamedTuple

import pandas as pd

from tripmill.arguments import checked_settings
from tripmill.attributes import subject_attributes
from tripmill.pois.layers import checked_layer
from tripmill.settings import Settings
from tripmill.survey.arguments import SurveyInputs, checked_inputs
from tripmill.survey.flows import survey_flows
from tripmill.survey.people import person_tables
from tripmill.survey.pooled import Sources, pooled_tables


class SurveyTables(NamedTuple):
    """Frames like the tables of the same names."""

    days: pd.DataFrame
    trip_rates: pd.DataFrame
    mode_shares: pd.DataFrame
    reconciliation: pd.DataFrame
    reporting_rates: pd.DataFrame
    mode_confusion: pd.DataFrame
    stop_purposes: pd.DataFrame
    survey_trips: pd.DataFrame
    tours: pd.DataFrame
    time_of_day: pd.DataFrame
    trip_rates_by_group: pd.DataFrame
    mode_shares_by_group: pd.DataFrame
    time_of_day_by_group: pd.DataFrame
    mobility: pd.DataFrame
    flows: pd.DataFrame


def tabulate_survey(
    fixes: pd.DataFrame,
    coverage: pd.DataFrame,
    stops: pd.DataFrame,
    trips: pd.DataFrame,
    legs: pd.DataFrame,
    settings: Settings | None = None,
    *,
    diary: pd.DataFrame | None = None,
    anchors: pd.DataFrame | None = None,
    visits: pd.DataFrame | None = None,
    corrections: pd.DataFrame | None = None,
    subjects: pd.DataFrame | None = None,
    weights: pd.Series | None = None,
    zones: pd.DataFrame | None = None,
    features: pd.DataFrame | None = None,
) -> SurveyTables:
    """The survey's tables, from frames like the tables of the same names.

    The fixes only show when the logger of someone with a diary was on, so one `subject, time` a minute is enough.
    `subjects` is a person file, by whose columns the totals are split. Its column `weight` serves unless there are
    `weights`, which are indexed by subject. `zones` is a GeoDataFrame of polygons. Without it, the zone of a trip's end
    is the poi that `visits` gives it.
    """
    settings = checked_settings(settings)
    inputs = checked_inputs(
        fixes=fixes,
        coverage=coverage,
        stops=stops,
        trips=trips,
        legs=legs,
        diary=diary,
        anchors=anchors,
        visits=visits,
        corrections=corrections,
        attributes=subject_attributes(pd.DataFrame(columns=["subject"]), subjects),
        weights=weights,
        features=features,
        zones=checked_layer(zones, "zones", settings.pois.zone_column),
    )
    return survey_tables(inputs, settings)


def survey_tables(inputs: SurveyInputs, settings: Settings) -> SurveyTables:
    """`tabulate_survey`, for arguments that are checked already."""
    people = person_tables(inputs, settings)
    pooled = pooled_tables(people.days, people.survey_trips, people.reconciliation, Sources.of(inputs), settings)
    return SurveyTables(**people._asdict(), **pooled._asdict(), flows=survey_flows(people.survey_trips, people.days))
