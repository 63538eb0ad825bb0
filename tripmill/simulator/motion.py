"""Bodies that accelerate, brake and halt, and receivers that see them imperfectly."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.clock import instants
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Floats

Points = NDArray[np.complex128]

HOUR_S = 3600.0
DAY_S = 24 * HOUR_S
CORNER_MPS = 5.0  # nothing takes a street corner faster


@dataclass
class Body:
    """Something that moves, and the record of where it has been."""

    now_s: float
    here: complex
    times_s: list[Floats] = field(default_factory=list)
    points: list[Points] = field(default_factory=list)

    def wait(self, seconds: float) -> None:
        """Stay put."""
        self._record(np.array([0.0, seconds]), np.full(2, self.here))

    def travel(self, path: Points, speed_mps: Floats, halt_s: Floats, *, accel_mps2: float, step_m: float = 15) -> None:
        """Go from rest to rest along `path`, given each stretch's cruising speed and the halt at each point."""
        stretch = np.diff(path)
        steps = np.maximum(2, np.abs(stretch) // step_m).astype(np.int64)
        corner = np.concatenate([[0], np.cumsum(steps)])
        step = np.repeat(stretch / steps, steps)
        along_m = np.concatenate([[0], np.cumsum(np.abs(step))])

        limit = np.append(np.repeat(speed_mps, steps), 0)
        turns = corner[1:-1][np.abs(np.angle(stretch[1:] * stretch[:-1].conj())) > np.pi / 4]
        limit[turns] = np.minimum(limit[turns], CORNER_MPS)
        limit[corner[halt_s > 0]] = limit[0] = 0
        gain = 2 * accel_mps2 * along_m  # v² changes by 2as, forwards from each limit and backwards to it
        speeding_up = gain + np.minimum.accumulate(limit**2 - gain)
        braking = np.minimum.accumulate((limit**2 + gain)[::-1])[::-1] - gain
        speed = np.sqrt(np.minimum(speeding_up, braking).clip(min=1e-6))

        halt = np.zeros(len(speed))
        halt[corner] = halt_s
        leaves_s = np.cumsum(halt + np.concatenate([[0], 2 * np.abs(step) / (speed[1:] + speed[:-1])]))
        points = path[0] + np.concatenate([[0], np.cumsum(step)])
        self._record(np.column_stack([leaves_s - halt, leaves_s]).ravel(), np.repeat(points, 2))

    def at(self, time_s: Floats) -> Points:
        """The true position at each time."""
        return np.asarray(np.interp(time_s, np.concatenate(self.times_s), np.concatenate(self.points)))

    def _record(self, elapsed_s: Floats, points: Points) -> None:
        self.times_s.append(self.now_s + elapsed_s)
        self.points.append(points)
        self.now_s, self.here = self.now_s + elapsed_s[-1], points[-1]


def scatter(rng: np.random.Generator, count: int, sigma_m: float) -> Points:
    """Independent Gaussian offsets."""
    return rng.normal(0, sigma_m, count) + 1j * rng.normal(0, sigma_m, count)


def wander(rng: np.random.Generator, time_s: Floats, sigma_m: float, *, memory_s: float) -> Points:
    """A receiver's error: heavy-tailed, and alike for fixes within `memory_s` of each other."""
    knots = np.unique(np.concatenate([time_s // memory_s, time_s // memory_s + 1])) * memory_s
    east, north = sigma_m * rng.standard_t(5, (2, len(knots)))
    return np.asarray(np.interp(time_s, knots, east + 1j * north))


def degrees(points: Points, lat: float, lon: float) -> dict[str, Floats]:
    """The columns `lat` and `lon` of points around a centre, to OpenStreetMap's seven decimals."""
    north = lat + points.imag / METRES_PER_DEGREE
    east = lon + points.real / (METRES_PER_DEGREE * np.cos(np.radians(north)))
    return {"lat": north.round(7), "lon": ((east + 180) % 360 - 180).round(7)}


def truth(rows: list[dict[str, object]], lat: float, lon: float) -> pd.DataFrame:
    """Rows as a frame, with seconds as instants, and each `...point` as `...lat` and `...lon`."""
    frame = pd.DataFrame(rows)
    for name in list(frame):
        if name.endswith("_at"):
            frame[name] = instants(frame[name].to_numpy(float).round())
        elif name.endswith("point"):
            for axis, values in degrees(frame.pop(name).to_numpy(complex), lat, lon).items():
                frame[name.removesuffix("point") + axis] = values
    return frame
