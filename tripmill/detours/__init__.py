"""Road costs learned from matched trips, and detours judged against them."""

from tripmill.detours.costs import RoadCosts, learn_costs
from tripmill.detours.scoring import score_detours

__all__ = ["RoadCosts", "learn_costs", "score_detours"]
