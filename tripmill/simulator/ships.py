"""Ships that call at ports around an open sea."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import instants
from tripmill.simulator.motion import DAY_S, HOUR_S, Body, degrees, scatter, truth, wander

SEA_RADIUS_M = 90_000.0
BERTH_SPREAD_M = 300.0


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
    rng, start_s = np.random.default_rng([seed, 3]), pd.Timestamp(start, tz="UTC").timestamp()
    bearings = 2 * np.pi * (np.arange(ports) + rng.uniform(0, 0.5, ports)) / ports
    harbours = np.asarray(SEA_RADIUS_M * np.exp(1j * bearings), np.complex128)
    end_s, fixes, calls = start_s + days * DAY_S, [], []
    for number in range(ships):
        subject, port, speed_mps = f"s{number + 1:02}", number % ports, rng.uniform(5, 9)
        body = Body(start_s, harbours[port])
        while body.now_s < end_s:
            call = {"subject": subject, "started_at": body.now_s, "port": port, "point": body.here}
            body.wait(rng.uniform(3, 14) * HOUR_S)
            calls.append(call | {"finished_at": min(body.now_s, end_s)})
            port = (port + int(rng.integers(1, ports))) % ports
            berth = harbours[port] + scatter(rng, 1, BERTH_SPREAD_M)[0]
            path = np.array([body.here, 0.9 * body.here, 0.9 * berth, berth])
            body.travel(path, speed_mps * np.array([0.5, 1, 0.5]), np.zeros(4), accel_mps2=0.01, step_m=500)
        time_s = np.arange(start_s, end_s, interval_s)
        time_s = time_s[rng.random(len(time_s)) > 0.1]
        points = body.at(time_s) + wander(rng, time_s, 8, memory_s=600)
        fixes.append(pd.DataFrame({"subject": subject, "time": instants(time_s), **degrees(points, lat, lon)}))
    known = pd.DataFrame({"port": range(ports), **degrees(harbours, lat, lon)})
    return Ships(pd.concat(fixes, ignore_index=True), truth(calls, lat, lon), known)
