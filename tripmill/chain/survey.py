"""The chain's step for the survey's tables."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.pois.layers import checked_layer
from tripmill.survey import survey_tables
from tripmill.survey.arguments import checked_inputs


def compute(given: Given, tables: Tables) -> Frames:
    if not given.settings.survey.tabulate:
        return {}
    inputs = checked_inputs(
        fixes=tables.fixes,
        coverage=tables.coverage,
        stops=tables.stops,
        trips=tables.trips,
        legs=tables.legs,
        diary=tables.get("diary"),
        anchors=tables.anchors,
        visits=tables.visits,
        corrections=given.corrections,
        attributes=tables.subject_attributes,
        weights=given.weights,
        zones=checked_layer(given.zones, "zones", given.settings.pois.zone_column),
        features=given.features,
    )
    frames = survey_tables(inputs, given.settings)._asdict()
    purposes = frames.pop("stop_purposes").drop(columns="subject")
    return frames | {"stops": tables.stops.merge(purposes, how="left", on="stop_id")}
