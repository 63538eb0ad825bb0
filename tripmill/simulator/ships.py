"""Ships that wait at anchor and call at the harbours of a gulf, a ferry, and days on which nothing was recorded."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from tripmill.clock import DAY_S
from tripmill.errors import UsageError
from tripmill.simulator import gulf
from tripmill.simulator.frames import Row, fixes_frame, truth_frame
from tripmill.simulator.motion import HOUR_S, Body
from tripmill.simulator.noise import scatter, wander
from tripmill.simulator.plane import PlanePoints, degrees, directions

if TYPE_CHECKING:
    import geopandas as gpd

_BERTH_SPREAD_M = 30.0
_ANCHORAGE_SPREAD_M = 400.0
_CABLE_M = 120.0  # a ship at anchor lies this far from it, and swings round with the tide
_TIDE_S = 12.4 * HOUR_S
_SPEED_MPS = (5, 9)
_HOURS_IN_PORT = (3, 14)
_HOURS_AT_ANCHOR = (2, 8)
_WAITING_SHARE = 0.6  # of the calls at a port that has an anchorage
_PORTS_WITH_ANCHORAGES = 2
_FERRY_MPS = 10.0
_TURNAROUND_S = 1200.0
_LOST_SHARE = 0.1  # of reports
_TYPES = ("cargo", "tanker")


class Ships(NamedTuple):
    """`fixes` has `subject, time, lat, lon, ship_name, ship_type`. The other frames are the truth.

    `calls` has `subject, started_at, finished_at, port, wait_s, berth_s, lat, lon`, also for the missing days.
    `ports` and `anchorages` have `port, lat, lon`. `centre` is the latitude and longitude of the middle of the sea.
    """

    fixes: pd.DataFrame
    calls: pd.DataFrame
    ports: pd.DataFrame
    anchorages: pd.DataFrame
    centre: tuple[float, float]

    @property
    def land(self) -> "gpd.GeoDataFrame":
        """A coast through the harbours. A sea that was moved from its own place needs it as `land`."""
        return gulf.land_around(*self.centre)


def simulate_ships(
    *,
    seed: int = 0,
    ships: int = 12,
    ports: int = 5,
    days: int = 5,
    missing_days: Collection[int] = (3,),
    ferry: bool = True,
    interval_s: float = 180,
    lat: float = gulf.CENTRE_LAT,
    lon: float = gulf.CENTRE_LON,
    start: str = "2024-05-06",
) -> Ships:
    """Ships lie in port for 3 to 14 hours and sail at 10 to 18 knots. At the first two ports most must wait at anchor.

    The ferry is one more ship, which plies between those two and turns round in 20 minutes. A tenth of all reports are
    lost, and so are all those of the `missing_days`, which count from 0. The ports are real harbours of the Gulf of
    Taranto, so they lie on the world's coast unless `lat` and `lon` move them.
    """
    if not 2 <= ports <= len(gulf.HARBOURS):
        raise UsageError(f"the simulated sea has from 2 to {len(gulf.HARBOURS)} ports")
    rng = np.random.default_rng([seed, 3])
    start_s = pd.Timestamp(start, tz="UTC").timestamp()
    end_s = start_s + days * DAY_S
    harbours = gulf.HARBOURS[:ports]

    fixes = []
    calls = []
    for number in range(ships + ferry):
        subject = f"s{number + 1:02}"
        if number < ships:
            ship_type = _TYPES[number % len(_TYPES)]
            ship = Body(start_s, harbours[number % ports])
            own_calls = _tramp(rng, ship, harbours, number % ports, end_s)
        else:
            ship_type = "passenger"
            ship = Body(start_s, harbours[0])
            own_calls = _ply(ship, harbours, end_s)
        calls += [{"subject": subject, **call, "finished_at": min(call["finished_at"], end_s)} for call in own_calls]

        time_s = np.arange(start_s, end_s, interval_s)
        is_heard = (rng.random(len(time_s)) > _LOST_SHARE) & ~np.isin((time_s - start_s) // DAY_S, list(missing_days))
        time_s = time_s[is_heard]
        points = ship.at(time_s) + wander(rng, time_s, sigma_m=8, memory_s=600)
        name = f"{ship_type.upper()} {number + 1}"
        fixes.append(fixes_frame(subject, time_s, points, lat, lon).assign(ship_name=name, ship_type=ship_type))

    anchorages = gulf.offing(harbours[:_PORTS_WITH_ANCHORAGES])
    return Ships(
        fixes=pd.concat(fixes, ignore_index=True),
        calls=truth_frame(calls, lat, lon),
        ports=pd.DataFrame({"port": range(ports), **degrees(harbours, lat, lon)}),
        anchorages=pd.DataFrame({"port": range(len(anchorages)), **degrees(anchorages, lat, lon)}),
        centre=(lat, lon),
    )


def _tramp(rng: np.random.Generator, ship: Body, harbours: PlanePoints, port: int, until_s: float) -> list[Row]:
    """Take a ship that lies at `port` from one port to another until a time, and return its calls."""
    speed_mps = rng.uniform(*_SPEED_MPS)
    calls = []
    arrived_s = ship.now_s
    wait_s = 0.0
    while arrived_s < until_s:
        berth_s = rng.uniform(*_HOURS_IN_PORT) * HOUR_S
        ship.wait(berth_s)
        calls.append(_call(ship, port, arrived_s, wait_s, berth_s))

        port = (port + int(rng.integers(1, len(harbours)))) % len(harbours)
        berth = harbours[port] + scatter(rng, 1, _BERTH_SPREAD_M)[0]
        if port < _PORTS_WITH_ANCHORAGES and rng.random() < _WAITING_SHARE:
            anchor = gulf.offing(berth) + scatter(rng, 1, _ANCHORAGE_SPREAD_M)[0]
            _sail(ship, [gulf.offing(ship.here), anchor + _CABLE_M], speed_mps * np.array([0.5, 1]))
            arrived_s = ship.now_s
            wait_s = rng.uniform(*_HOURS_AT_ANCHOR) * HOUR_S
            elapsed_s = np.linspace(0, wait_s, 50)
            ship.drift(elapsed_s, anchor + _CABLE_M * directions(2 * np.pi * elapsed_s / _TIDE_S))
            _sail(ship, [berth], speed_mps * np.array([0.5]))
        else:
            _cross(ship, berth, speed_mps)
            arrived_s = ship.now_s
            wait_s = 0.0
    return calls


def _ply(ferry: Body, harbours: PlanePoints, until_s: float) -> list[Row]:
    """Take a ferry to and fro between the first two harbours until a time, and return its calls."""
    calls: list[Row] = []
    while ferry.now_s < until_s:
        port = len(calls) % 2
        ferry.wait(_TURNAROUND_S)
        calls.append(_call(ferry, port, ferry.now_s - _TURNAROUND_S, 0.0, _TURNAROUND_S))
        _cross(ferry, harbours[1 - port], _FERRY_MPS)
    return calls


def _call(ship: Body, port: int, arrived_s: float, wait_s: float, berth_s: float) -> Row:
    """The call that a ship is just ending."""
    times = {"started_at": arrived_s, "finished_at": ship.now_s}
    return {**times, "port": port, "wait_s": wait_s, "berth_s": berth_s, "point": ship.here}


def _cross(ship: Body, berth: complex, speed_mps: float) -> None:
    """Sail from one berth to another, at half speed near each."""
    _sail(ship, [gulf.offing(ship.here), gulf.offing(berth), berth], speed_mps * np.array([0.5, 1, 0.5]))


def _sail(ship: Body, waypoints: list[PlanePoints | complex], speeds_mps: np.ndarray) -> None:
    path = np.array([ship.here, *waypoints])
    ship.travel(path, speeds_mps, halt_s=np.zeros(len(path)), accel_mps2=0.03, step_m=200)
