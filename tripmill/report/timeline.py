"""A day's time laid across the page. Idle hours are drawn narrow, so that a ten-minute walk can be seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats

_HOUR_S = 3600
_IDLE_WIDTH = 0.1  # of the width of an hour with travel
_LABEL_WIDTH_PERCENT = 3.5


class Timeline(NamedTuple):
    """Each full hour from one midnight to the next, and how far across the page it lies."""

    hours_s: Floats
    across_percent: Floats

    @classmethod
    def of(cls, since_s: float, until_s: float, travel: Sequence[tuple[float, float]]) -> "Timeline":
        """The timeline between two midnights. `travel` has the start and end of each leg."""
        hours_s = np.append(np.arange(since_s, until_s, _HOUR_S), until_s)
        hour_start_s = hours_s[:-1, None]
        hour_end_s = hours_s[1:, None]
        leg_start_s, leg_end_s = np.reshape(travel, (-1, 2)).T
        has_travel = ((leg_start_s < hour_end_s) & (leg_end_s > hour_start_s)).any(axis=1)
        widths = np.where(has_travel, 1, _IDLE_WIDTH)
        across = np.cumulative_sum(widths, include_initial=True)
        return cls(hours_s, 100 * across / across[-1])

    def place(self, time_s: float) -> float:
        """How far across a time lies, in percent. One outside the day lies at its edge."""
        return round(float(np.interp(time_s, self.hours_s, self.across_percent)), 2)

    @property
    def labelled(self) -> list[float]:
        """The full hours that get a label. Where two labels would overlap, the one beside the wider hour is kept."""
        widths = np.diff(self.across_percent)
        width_before = np.append(0, widths)
        width_after = np.append(widths, 0)
        widest_beside = np.maximum(width_before, width_after).round(6)  # rounded, so that equal hours tie
        chosen: list[int] = []
        for hour in np.argsort(-widest_beside, kind="stable"):
            apart_percent = np.abs(self.across_percent[chosen] - self.across_percent[hour])
            if (apart_percent >= _LABEL_WIDTH_PERCENT).all():
                chosen.append(hour)
        return list(self.hours_s[sorted(chosen)])
