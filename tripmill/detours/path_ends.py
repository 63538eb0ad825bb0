"""For the review: at which candidates a path may start and end, and which of those are preferred.

Each such candidate has a credit, which `waypoints.py` subtracts from the cost of a path that starts or ends there.
The credit is higher where the best route is longer, so a doubt about the carriageway or the level of an end goes the
driver's way. A path may also leave out the first or the last fix. The candidates of the fix next to it then have a
negative credit, which is the price of doing so.
"""

import numpy as np

from tripmill.detours.candidates import CANDIDATES_PER_LAYER, ReviewLattice
from tripmill.detours.comparison import RouteComparison
from tripmill.detours.route_scorer import RouteScorer
from tripmill.kernels import Floats
from tripmill.roads.edges import NONE

# These values are judgements. `benchmarks/detours.py` measures the accuracy that they give.
CREDITED_SHARE = 0.3  # of what an end adds to the best route; more would excuse any ride that ends beneath a flyover
_SKIP_END_S = 120.0  # the price of leaving out the first or the last fix, in seconds of driving
_FEWEST_LAYERS_TO_SKIP = 5  # a shorter track keeps both of its ends


def end_credits(
    lattice: ReviewLattice, as_matched: RouteComparison, scorer: RouteScorer, threads: int | None, *, at_start: bool
) -> Floats:
    """The credit for starting, or else for ending, at each candidate. It is minus infinity where a path may not."""
    track = np.flatnonzero(np.diff(lattice.bounds) > 1)
    first_layer = lattice.bounds[track]
    last_layer = lattice.bounds[track + 1] - 1
    outer_layer = first_layer if at_start else last_layer
    next_layer = first_layer + 1 if at_start else last_layer - 1
    far_layer = last_layer if at_start else first_layer
    driven = as_matched.driven

    # These three have a row for each layer, and a column for each of its candidates.
    edge = lattice.candidates["edge"].reshape(-1, CANDIDATES_PER_LAYER)
    is_lawful = (edge != NONE) & ~scorer.roads.wrong_way[edge]
    credit = np.full(edge.shape, -np.inf)

    # Find the best route between each lawful candidate of the outer layer and the middle of the trip's best route.
    # That fixed point lets the candidates at one end be compared without choosing among those at the other.
    row, column = is_lawful[outer_layer].nonzero()
    query_track = track[row]
    candidates = lattice.positions(outer_layer[row] * CANDIDATES_PER_LAYER + column)
    middles = as_matched.best.paths.middles().take(query_track)
    origins, goals = (candidates, middles) if at_start else (middles, candidates)
    routes = scorer.best_routes(driven.period[query_track], origins, goals, driven.cost[query_track], threads)

    # A candidate earns a share of what its route costs beyond the cheapest of them.
    route_cost = np.full((len(track), CANDIDATES_PER_LAYER), np.inf)
    route_cost[row, column] = routes.cost
    largest_float = np.finfo(float).max  # for a track with no route, because infinity minus infinity would warn
    least_cost = route_cost.min(axis=1, keepdims=True, initial=largest_float)
    extra_cost = route_cost - least_cost
    credit[outer_layer] = np.where(np.isfinite(route_cost), CREDITED_SHARE * extra_cost, -np.inf)

    # The next layer pays for the skip, and for the part of the trip that the skip would cut off.
    # Both are taken as shares of the matched route, which turns seconds and metres into its cost.
    cut_off_m = lattice.straight_m(outer_layer, far_layer) - lattice.straight_m(next_layer, far_layer)
    skip_share = _SKIP_END_S / driven.time_s[track]
    cut_off_share = cut_off_m / driven.length_m[track]
    price = (skip_share + cut_off_share) * driven.cost[track]
    may_skip = last_layer - first_layer + 1 >= _FEWEST_LAYERS_TO_SKIP
    credit[next_layer[may_skip]] = -price[may_skip, np.newaxis]
    return np.where(is_lawful, credit, -np.inf).ravel()
