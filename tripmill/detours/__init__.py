"""Road costs learned from matched trips, and detours judged against them.

| step | files |
|---|---|
| Read the result of matching | `matches` |
| Learn how long each road takes | `costs`, `shrinkage`, `periods`, `evaluation` |
| Set aside the trips that cannot be judged | `exclusions` |
| Find and measure the best routes | `routing`, `route_scorer` |
| Compare each route with the best one | `comparison`, then `scoring` (the default) or `published` (the paper's) |
| Look again at a route that seems too costly | `review`, `candidates`, `path_ends`, `waypoints`, `waypoint_paths` |
| Tell round trips and errands from detours | `kinds` |
| Describe the cases | `cases` |
"""

from tripmill.detours.costs import RoadCosts, learn_costs
from tripmill.detours.scoring import score_detours

__all__ = ["RoadCosts", "learn_costs", "score_detours"]
