"""Road costs learned from matched trips, and detours judged against them.

| step | files |
|---|---|
| Learn how long each road takes | `costs`, `shrinkage`, `periods`, `evaluation` |
| Set aside the trips that cannot be judged | `exclusions` |
| Compare each route with the best one | `scoring` (the default) or `published` (the paper's), on `route_scorer` |
| Look again at a route that seems too costly | `review`, `candidates`, `waypoints`, `kinds` |
| Describe the cases | `cases` |
"""

from tripmill.detours.costs import RoadCosts, learn_costs
from tripmill.detours.scoring import score_detours

__all__ = ["RoadCosts", "learn_costs", "score_detours"]
