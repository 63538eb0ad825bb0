"""Bodies that accelerate, brake and halt."""

from dataclasses import dataclass, field

import numpy as np

from tripmill.kernels import Floats
from tripmill.simulator.plane import PlanePoints, turns

HOUR_S = 3600.0
_CORNER_ANGLE = np.pi / 4  # a sharper turn is a street corner
_CORNER_MPS = 5.0  # nothing takes a street corner faster
_LEAST_SQUARED_SPEED = 1e-6  # in (m/s)², so that no step takes for ever


@dataclass
class Body:
    """Something that moves, and the record of where it has been."""

    now_s: float
    here: complex
    times_s: list[Floats] = field(default_factory=list)
    points: list[PlanePoints] = field(default_factory=list)

    def wait(self, seconds: float) -> None:
        """Remain in place."""
        self.drift(np.array([0.0, seconds]), np.full(2, self.here))

    def travel(
        self, path: PlanePoints, speed_mps: Floats, halt_s: Floats, *, accel_mps2: float, step_m: float = 15
    ) -> None:
        """Go along `path` from rest to rest, given the cruising speed of each segment and the halt at each point.

        The path is cut into steps of about `step_m`, and a speed is found for the mark between each two steps.
        """
        segments = np.diff(path)
        steps_in_segment = np.maximum(2, np.abs(segments) // step_m).astype(np.int64)
        steps = np.repeat(segments / steps_in_segment, steps_in_segment)
        mark_of_point = _running_total(steps_in_segment)

        limit_mps = np.append(np.repeat(speed_mps, steps_in_segment), 0)
        corners = mark_of_point[1:-1][turns(segments) > _CORNER_ANGLE]
        limit_mps[corners] = np.minimum(limit_mps[corners], _CORNER_MPS)
        limit_mps[mark_of_point[halt_s > 0]] = 0
        limit_mps[0] = 0
        mark_mps = _reachable_speeds_mps(limit_mps, _running_total(np.abs(steps)), accel_mps2)

        step_s = 2 * np.abs(steps) / (mark_mps[1:] + mark_mps[:-1])
        mark_halt_s = np.zeros(len(mark_mps))
        mark_halt_s[mark_of_point] = halt_s
        leaves_s = np.cumsum(mark_halt_s + np.append(0, step_s))
        arrives_s = leaves_s - mark_halt_s
        marks = path[0] + _running_total(steps)
        self.drift(np.column_stack([arrives_s, leaves_s]).ravel(), np.repeat(marks, 2))

    def at(self, time_s: Floats) -> PlanePoints:
        """The true position at each time."""
        return np.asarray(np.interp(time_s, np.concatenate(self.times_s), np.concatenate(self.points)))

    def drift(self, elapsed_s: Floats, points: PlanePoints) -> None:
        """Pass through each point at its time from now."""
        self.times_s.append(self.now_s + elapsed_s)
        self.points.append(points)
        self.now_s += elapsed_s[-1]
        self.here = points[-1]


def _reachable_speeds_mps(limit_mps: Floats, along_m: Floats, accel_mps2: float) -> Floats:
    """The highest speed at each mark that can be reached from every limit behind, and braked from for every one ahead.

    Over a distance s at an acceleration a, the square of the speed changes by 2as.
    """
    gain = 2 * accel_mps2 * along_m
    when_speeding_up = gain + np.minimum.accumulate(limit_mps**2 - gain)
    when_braking = np.minimum.accumulate((limit_mps**2 + gain)[::-1])[::-1] - gain
    return np.asarray(np.sqrt(np.minimum(when_speeding_up, when_braking).clip(min=_LEAST_SQUARED_SPEED)))


def _running_total(values: np.ndarray) -> np.ndarray:
    """The sum before each value, and after the last."""
    return np.append(0, np.cumsum(values))
