"""The chain's step for routes, road costs and detours."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.detours import learn_costs, score_detours
from tripmill.matching import match_by_mode


def compute(given: Given, tables: Tables) -> Frames:
    roads = given.roads
    if roads is None:
        return {}
    settings = given.settings
    matched = match_by_mode(tables.fixes, roads, tables.trips, tables.legs, settings, threads=given.threads)
    costs = learn_costs(matched, roads, settings)
    frames = {
        "routes": matched.routes,
        "traversals": matched.traversals,
        "matched_fixes": matched.matched_fixes,
        "road_costs": costs.frame(roads),
    }
    if settings.detours.judge:
        frames["anomalies"] = score_detours(
            tables.fixes, roads, tables.trips, settings, matched=matched, costs=costs, threads=given.threads
        )
    return frames
