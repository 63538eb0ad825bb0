"""What a ride's sheet sets it beside, where `anomalies` does not hold that: its peers' tracks, and its best route."""

import json
from types import SimpleNamespace

from tripmill.detours import Peers, RoadCosts
from tripmill.detours.complaints import RouteAndBest, peer_tracks, peer_trip_ids, route_and_best
from tripmill.detours.courses import TracedRides
from tripmill.detours.matches import in_mode
from tripmill.detours.route_scorer import RouteScorer
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Floats
from tripmill.project import Project
from tripmill.roads.store import load_roads
from tripmill.settings.detours import DetourSettings
from tripmill.tracks import Ordered
from tripmill.warehouse import Database
from tripmill.warehouse.connection import fetched

_PEERS_WITHIN_DEGREES = 2000 / METRES_PER_DEGREE  # the farthest that a peer's end can lie from a ride's


def tracks_of_peers(database: Database, ride: TracedRides) -> list[Floats]:
    """The track of each of one ride's peers. It has no id, no time and no ends, so a sheet can be handed over."""
    model = database.record("warehouse/model", name="peers")
    if not model:
        return []
    courses = ride.courses
    nearby = database.query(
        "report/nearby_rides",
        origin_lat=courses.lat[0],
        destination_lat=courses.lat[-1],
        within=_PEERS_WITHIN_DEGREES,
        origin_lon=courses.lon[0],
        destination_lon=courses.lon[-1],
    )
    trip_ids = peer_trip_ids(ride, Peers.from_json(json.loads(model["content"]), nearby))
    return peer_tracks(database.query("report/peer_lines", trip_ids=trip_ids).geometry) if trip_ids else []


def best_route(
    database: Database, project: Project, fixes: Ordered, ride: TracedRides, period: str, settings: DetourSettings
) -> RouteAndBest | None:
    """One ride's route and the best one, or None if there is no map that can judge it."""
    road_map = database.record("roads/map")
    model = database.record("warehouse/model", name="costs")
    if not (road_map and model and (project.cache / road_map["cache_file"]).exists()):
        return None
    content = json.loads(model["content"])
    if "mode" not in content:  # the costs and the cached map of 0.1.0 stand until the next run
        return None
    costs = RoadCosts.from_json(content)
    roads = load_roads(project.cache / road_map["cache_file"])
    scorer = RouteScorer.cached(roads, costs, avoids_rare_roads=settings.benefit_of_doubt)
    of_trip = [ride.trips.trip_id.iloc[0]]
    matched = {
        table: fetched(database.connection.sql(f"FROM {table} WHERE trip_id = ? ORDER BY ALL", params=of_trip))
        for table in ("routes", "traversals", "matched_fixes")
    }
    in_own_mode = in_mode(SimpleNamespace(**matched), costs.mode)
    return route_and_best(fixes, ride, costs.periods.index(period), in_own_mode, scorer, settings)
