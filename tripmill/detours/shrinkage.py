"""Estimating travel times from few samples, by shrinking each mean toward that of a wider group.

Times start as nominal ones. They are then scaled toward what was observed, level by level: the whole map, the period,
the road class, the class in a period, the edge, and the edge in a period. A group with few samples is scaled only a
part of the way, and so stays near the level before.

Each matrix here has a row for each period, and a column for each edge that was driven. A cell is one item of it.
"""

from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats, Ints
from tripmill.roads.classes import CLASSES

# By judgement: an edge's periods differ less than edges do, so the last level needs this many times the samples.
_EDGE_PERIOD_PRIOR_FACTOR = 3.0
_TICKS_PER_S = 1024  # times are summed in whole ticks, which gives the same sum in any order


class TimeEstimates(NamedTuple):
    """The time and the number of samples of each cell.

    `slowness` is the time over the nominal time, for each period and road class.
    """

    time_s: Floats
    samples: Ints
    slowness: Floats


def shrunken_means(cell: Ints, taken_s: Floats, nominal_s: Floats, road_class: Ints, prior: float) -> TimeEstimates:
    """Estimate each cell's time from the samples `cell` and `taken_s`. A group with `prior` samples goes halfway."""
    period_count, edge_count = nominal_s.shape
    class_count = len(CLASSES)
    samples = np.bincount(cell, minlength=nominal_s.size).reshape(nominal_s.shape)
    total_ticks = np.bincount(cell, np.rint(taken_s * _TICKS_PER_S), nominal_s.size)
    total_s = total_ticks / _TICKS_PER_S
    time_s = nominal_s.copy()

    def scale_by_group(group: Ints, group_count: int, group_prior: float) -> Floats:
        """Scale `time_s` toward what was observed in each group of cells. Returns each group's factor."""
        sample_count = np.bincount(group.ravel(), samples.ravel(), group_count)
        observed_s = np.bincount(group.ravel(), total_s, group_count)
        expected_s = np.bincount(group.ravel(), (samples * time_s).ravel(), group_count)
        ratio = np.divide(observed_s, expected_s, out=np.ones(group_count), where=expected_s > 0)
        # The factor is a weighted mean: each sample counts for `ratio`, and `group_prior` imagined ones count for 1.
        total_weight = np.maximum(sample_count + group_prior, 1)
        factor: Floats = 1 + (ratio - 1) * sample_count / total_weight
        time_s[:] *= factor[group]
        return factor

    # The group that each cell belongs to, at each level.
    period, edge = np.meshgrid(np.arange(period_count), np.arange(edge_count), indexing="ij")
    whole_map = np.zeros_like(period)
    edge_class = road_class[edge]
    class_in_period = period * class_count + edge_class
    edge_in_period = period * edge_count + edge

    map_factor = scale_by_group(whole_map, 1, prior)
    period_factor = scale_by_group(period, period_count, prior)
    class_factor = scale_by_group(edge_class, class_count, prior)
    class_period_factor = scale_by_group(class_in_period, period_count * class_count, prior)
    scale_by_group(edge, edge_count, prior)
    scale_by_group(edge_in_period, nominal_s.size, _EDGE_PERIOD_PRIOR_FACTOR * prior)

    slowness = map_factor * period_factor[:, None] * class_factor * class_period_factor.reshape(period_count, -1)
    return TimeEstimates(time_s, samples, slowness)
