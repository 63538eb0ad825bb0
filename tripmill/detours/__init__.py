"""Detours: rides judged by other vehicles' rides between the same places, and by road costs learned from the fleet.

| step | files |
|---|---|
| Set aside the trips that cannot be judged | `exclusions` |
| Reduce each ride to its course | `courses` |
| Learn what rides are usually like, and set each beside its peers | `peers`, `by_peers` |
| Learn how long each road takes | `matches`, `costs`, `shrinkage`, `periods`, `evaluation` |
| Set each route beside the best one on the map | `by_roads`, `comparison`, `route_scorer` |
| Look again at a route that seems too costly | `review`, `forgiving`, `path_ends` |
| Weigh the peers against the map | `evidence` |
| Tell a long way round from a ride with several stops | `kinds` |
| Describe and rank the cases | `cases`, `case_lines`, `fares`, `strength`, `explanations` |
| Do all of that, or apply the paper's rule | `scoring`, `published` |
| Attach the reviewers' verdicts | `verdicts` |
"""

from tripmill.detours.costs import RoadCosts, learn_costs
from tripmill.detours.peers import Peers, learn_peers
from tripmill.detours.scoring import score_detours

__all__ = ["Peers", "RoadCosts", "learn_costs", "learn_peers", "score_detours"]
