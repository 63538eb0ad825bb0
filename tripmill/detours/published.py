"""PC-ATD's rule as printed (Su et al.): a trip that costs over gamma times the least cost is anomalous."""

import numpy as np
import pandas as pd

from tripmill.detours.cases import Comparison, describe
from tripmill.detours.paths import ends
from tripmill.detours.referee import Measured, Referee
from tripmill.kernels import Floats


def as_published(
    driven: Measured, taken_s: Floats, referee: Referee, gamma: float, threads: int | None
) -> pd.DataFrame:
    """A verdict on each matched route, by its own metres and seconds. The least cost is searched for, not stored."""
    own_cost = referee.costs.cost(driven.metres, taken_s)
    best = referee.best(driven.period, *ends(driven.paths), np.maximum(own_cost, driven.cost), threads)
    score = np.where(np.isfinite(best.cost), own_cost / best.cost.clip(min=1), np.nan)
    reason = np.select([score > gamma, score <= gamma], ["detour", "direct"], "off_map")
    shortest_m = referee.shortest_m(*ends(driven.paths), driven.metres, threads)
    return describe(Comparison(driven, best, shortest_m), score, reason, referee.roads)
