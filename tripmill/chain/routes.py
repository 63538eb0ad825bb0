"""The chain's step for routes and road costs."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.detours import learn_costs
from tripmill.matching import match_by_mode


def compute(given: Given, tables: Tables) -> Frames:
    roads = given.roads
    if roads is None:
        return {}
    settings = given.settings
    matched = match_by_mode(tables.fixes, roads, tables.trips, tables.legs, settings, threads=given.threads)
    costs = learn_costs(matched, roads, settings)
    return {
        "routes": matched.routes,
        "traversals": matched.traversals,
        "matched_fixes": matched.matched_fixes,
        "road_costs": costs.frame(roads),
    }
