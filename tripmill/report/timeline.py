"""A day's time laid across the page. Idle hours are drawn narrow, so that a ten-minute walk can be seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Floats

_HOUR_S = 3600
_IDLE_WIDTH = 0.1  # of the width of an hour with travel
_LABEL_WIDTH = 3.5  # percent


class Timeline(NamedTuple):
    """Each full hour from one midnight to the next, and how far across it lies, in percent."""

    hours_s: Floats
    across: Floats

    @classmethod
    def of(cls, since_s: float, until_s: float, travel: Sequence[tuple[float, float]]) -> "Timeline":
        hours_s = np.append(np.arange(since_s, until_s, _HOUR_S), until_s)
        start_s, end_s = np.reshape(travel, (-1, 2)).T
        busy = ((start_s < hours_s[1:, None]) & (end_s > hours_s[:-1, None])).any(axis=1)
        across = np.cumulative_sum(np.where(busy, 1, _IDLE_WIDTH), include_initial=True)
        return cls(hours_s, 100 * across / across[-1])

    def place(self, time_s: float) -> float:
        """How far across a time lies. One outside the day lies at its edge."""
        return round(float(np.interp(time_s, self.hours_s, self.across)), 2)

    @property
    def labelled(self) -> list[float]:
        """The hours that have room for a label. The ends of wide hours come first."""
        widths = np.diff(self.across)
        beside = np.maximum(np.r_[0, widths], np.r_[widths, 0]).round(6)
        chosen: list[int] = []
        for hour in np.argsort(-beside, kind="stable"):
            if all(abs(self.across[hour] - self.across[other]) >= _LABEL_WIDTH for other in chosen):
                chosen.append(hour)
        return list(self.hours_s[sorted(chosen)])
