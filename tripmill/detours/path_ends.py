"""For the review: on which edges a path may start and end, and at what price.

The price is lower where the best route is longer, so a doubt about the carriageway or the level of an end goes the
driver's way. A path may also leave out the first or the last fix. The edges near the fix next to it then have the price
of doing so.
"""

import numpy as np

from tripmill.detours.comparison import RouteComparison
from tripmill.detours.route_scorer import RouteScorer
from tripmill.geodesy import distances_m
from tripmill.kernels import Floats, Ints, Records
from tripmill.matching.job import END_COST
from tripmill.matching.lattice import STREETS_PER_FIX
from tripmill.matching.model import MatchModel
from tripmill.roads.edges import NONE
from tripmill.roads.grid import streets_near
from tripmill.roads.paths import EdgePositions
from tripmill.tracks import Tracks

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
_CREDITED_SHARE = 0.3  # of what an end adds to the best route; more would excuse any ride that ends beneath a flyover
_SKIP_END_S = 120.0  # the price of leaving out the first or the last fix, in seconds of driving
_FEWEST_FIXES_TO_SKIP = 5  # a shorter track keeps both of its ends


def end_prices(
    tracks: Tracks,
    as_matched: RouteComparison,
    scorer: RouteScorer,
    model: MatchModel,
    cost_per_unit: Floats,
    threads: int | None,
    *,
    at_start: bool,
) -> Records:
    """The matcher's `start_costs`, or else its `end_costs`, in units that are worth `cost_per_unit` on each track."""
    track = np.flatnonzero(np.diff(tracks.bounds) > 1)
    first_fix = tracks.bounds[track]
    last_fix = tracks.bounds[track + 1] - 1
    outer_fix = first_fix if at_start else last_fix
    next_fix = first_fix + 1 if at_start else last_fix - 1
    far_fix = last_fix if at_start else first_fix
    driven = as_matched.driven
    prices = np.empty((len(tracks.time_s), 2 * STREETS_PER_FIX), END_COST)
    prices["edge"] = NONE

    # Find the best route between each candidate of the outer fix and the middle of the trip's best route.
    # That fixed point lets the candidates at one end be compared without choosing among those at the other.
    row, column, candidates = _lawful_candidates(tracks, outer_fix, scorer, model)
    query_track = track[row]
    middles = as_matched.best.paths.middles().take(query_track)
    origins, goals = (candidates, middles) if at_start else (middles, candidates)
    route_cost = scorer.best_routes(driven.period[query_track], origins, goals, driven.cost[query_track], threads).cost

    # A candidate earns a share of what its route costs beyond the cheapest of them.
    least_cost = np.full(len(track), np.finfo(float).max)  # not infinite, because infinity minus infinity would warn
    np.minimum.at(least_cost, row, route_cost)
    credit = _CREDITED_SHARE * (route_cost - least_cost[row])
    prices["edge"][outer_fix[row], column] = np.where(np.isfinite(route_cost), candidates.edge, NONE)
    prices["cost"][outer_fix[row], column] = -credit / cost_per_unit[query_track]

    # The next fix pays for the skip, and for the part of the trip that the skip would cut off.
    # Both are taken as shares of the matched route, which turns seconds and metres into its cost.
    cut_off_m = _straight_m(tracks, outer_fix, far_fix) - _straight_m(tracks, next_fix, far_fix)
    skipped_share = _SKIP_END_S / driven.time_s[track] + cut_off_m / driven.length_m[track]
    skip_price = skipped_share * driven.cost[track] / cost_per_unit[track]
    may_skip = np.flatnonzero(last_fix - first_fix + 1 >= _FEWEST_FIXES_TO_SKIP)
    row, column, candidates = _lawful_candidates(tracks, next_fix[may_skip], scorer, model)
    prices["edge"][next_fix[may_skip[row]], column] = candidates.edge
    prices["cost"][next_fix[may_skip[row]], column] = skip_price[may_skip[row]]
    return prices


def _lawful_candidates(
    tracks: Tracks, fixes: Ints, scorer: RouteScorer, model: MatchModel
) -> tuple[Ints, Ints, EdgePositions]:
    """The positions that the matcher will consider for some fixes, each with its row of `fixes` and its own column."""
    roads = scorer.roads
    nearest = streets_near(
        roads.shapes, scorer.grid, tracks.lat[fixes], tracks.lon[fixes], model.radius_m, STREETS_PER_FIX
    )
    is_candidate = nearest["distance_m"] <= nearest["distance_m"][:, :1] + model.least_margin_m
    row, column = is_candidate.repeat(2, axis=1).nonzero()  # each street has a forward and a backward edge
    street_column, is_backward = np.divmod(column, 2)
    point = nearest[row, street_column]
    edge = 2 * point["street"] + is_backward
    offset_m = np.where(is_backward, roads.length_m[edge] - point["along_m"], point["along_m"])
    lawful = np.flatnonzero(~scorer.rules.is_wrong_way[edge])
    return row[lawful], column[lawful], EdgePositions(edge, offset_m).take(lawful)


def _straight_m(tracks: Tracks, from_fix: Ints, to_fix: Ints) -> Floats:
    return distances_m(tracks.lat[from_fix], tracks.lon[from_fix], tracks.lat[to_fix], tracks.lon[to_fix])
