"""The chain's step for pois, and what follows from them."""

from tripmill.attributes import side_by_side
from tripmill.chain.given import Frames, Given, Tables
from tripmill.pois import find_pois


def compute(given: Given, tables: Tables) -> Frames:
    places = find_pois(
        tables.fixes,
        tables.stops,
        tables.trips,
        given.settings,
        names=given.names,
        zones=given.zones,
        land=given.land,
        subjects=side_by_side(tables.subject_attributes).reset_index(),
        corrections=given.corrections,
        threads=given.threads,
    )
    frames = places._asdict() | {"tracked_flows": places.flows}
    kinds = frames.pop("stop_kinds").set_index("stop_id").kind
    return frames | {"stops": tables.stops.assign(kind=kinds.reindex(tables.stops.stop_id).astype("str").array)}
