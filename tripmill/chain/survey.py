"""The chain's step for the survey's tables."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.survey import tabulate_survey


def compute(given: Given, tables: Tables) -> Frames:
    if not given.settings.survey.tabulate:
        return {}
    frames = tabulate_survey(
        tables.fixes,
        tables.coverage,
        tables.stops,
        tables.trips,
        tables.legs,
        given.settings,
        diary=tables.get("diary"),
        anchors=tables.anchors,
        corrections=given.corrections,
        weights=given.weights,
    )._asdict()
    purposes = frames.pop("stop_purposes").drop(columns="subject")
    return frames | {"stops": tables.stops.merge(purposes, how="left", on="stop_id")}
