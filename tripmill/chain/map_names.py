"""The chain's step for the names that the map gives to stops and pois."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.names import Gazetteer


def compute(given: Given, tables: Tables) -> Frames:
    if given.roads is None:
        return {}
    gazetteer = Gazetteer(given.features, given.roads.edges)
    stop_names = gazetteer.name_stops(tables.stops)["name"]
    poi_names = gazetteer.name_pois(tables.pois)["name"]
    return {
        "stops": tables.stops.assign(name=stop_names),
        "pois": tables.pois.assign(name=tables.pois["name"].astype("str").fillna(poi_names)),
    }
