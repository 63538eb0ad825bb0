"""Ships that call at ports around an open sea."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import DAY_S
from tripmill.simulator.frames import Row, fixes_frame, truth_frame
from tripmill.simulator.motion import HOUR_S, Body
from tripmill.simulator.noise import scatter, wander
from tripmill.simulator.plane import PlanePoints, degrees, directions

_SEA_RADIUS_M = 90_000.0
_BERTH_SPREAD_M = 300.0
_OFFING = 0.9  # ships go at half speed between a port and this share of its distance from the middle of the sea
_SPEED_MPS = (5, 9)
_HOURS_IN_PORT = (3, 14)
_LOST_SHARE = 0.1  # of reports


class Ships(NamedTuple):
    """`fixes` has `subject, time, lat, lon`. The other frames are the truth.

    `calls` has `subject, started_at, finished_at, port, lat, lon`, and `ports` has `port, lat, lon`.
    """

    fixes: pd.DataFrame
    calls: pd.DataFrame
    ports: pd.DataFrame


def simulate_ships(
    *,
    seed: int = 0,
    ships: int = 12,
    ports: int = 5,
    days: int = 3,
    interval_s: float = 180,
    lat: float = 56.0,
    lon: float = 3.0,
    start: str = "2024-05-06",
) -> Ships:
    """Ships lie in port for 3 to 14 hours and sail at 10 to 18 knots. A tenth of their reports are lost."""
    rng = np.random.default_rng([seed, 3])
    start_s = pd.Timestamp(start, tz="UTC").timestamp()
    end_s = start_s + days * DAY_S
    angles = 2 * np.pi * (np.arange(ports) + rng.uniform(0, 0.5, ports)) / ports
    harbours = _SEA_RADIUS_M * directions(angles)

    fixes = []
    calls = []
    for number in range(ships):
        subject = f"s{number + 1:02}"
        first_port = number % ports
        ship = Body(start_s, harbours[first_port])
        calls += [{"subject": subject, **call} for call in _sail(rng, ship, harbours, first_port, end_s)]
        time_s = np.arange(start_s, end_s, interval_s)
        time_s = time_s[rng.random(len(time_s)) > _LOST_SHARE]
        points = ship.at(time_s) + wander(rng, time_s, sigma_m=8, memory_s=600)
        fixes.append(fixes_frame(subject, time_s, points, lat, lon))
    return Ships(
        fixes=pd.concat(fixes, ignore_index=True),
        calls=truth_frame(calls, lat, lon),
        ports=pd.DataFrame({"port": range(ports), **degrees(harbours, lat, lon)}),
    )


def _sail(rng: np.random.Generator, ship: Body, harbours: PlanePoints, port: int, until_s: float) -> list[Row]:
    """Take a ship that lies at `port` from one port to another until a time, and return its calls."""
    speed_mps = rng.uniform(*_SPEED_MPS)
    calls = []
    while ship.now_s < until_s:
        call = {"started_at": ship.now_s, "port": port, "point": ship.here}
        ship.wait(rng.uniform(*_HOURS_IN_PORT) * HOUR_S)
        calls.append(call | {"finished_at": min(ship.now_s, until_s)})

        port = (port + int(rng.integers(1, len(harbours)))) % len(harbours)
        berth = harbours[port] + scatter(rng, 1, _BERTH_SPREAD_M)[0]
        path = np.array([ship.here, _OFFING * ship.here, _OFFING * berth, berth])
        ship.travel(path, speed_mps * np.array([0.5, 1, 0.5]), halt_s=np.zeros(4), accel_mps2=0.01, step_m=500)
    return calls
