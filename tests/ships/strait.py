"""Ships sailed by hand in a strait. Its shores run north and south, 60 km apart; a point is metres east and north."""

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from tripmill import Settings, find_pois
from tripmill.simulator.frames import fixes_frame
from tripmill.simulator.motion import Body
from tripmill.simulator.noise import scatter
from tripmill.simulator.plane import degrees

HOUR = 3600
CENTRE = (10.0, -30.0)
START = pd.Timestamp("2024-05-06 02:00", tz="UTC")  # midnight, by the ships' clocks
WEST, EAST = 40 + 0j, 59_960 + 0j  # a quay on each shore
ROADS = WEST + 5000
NORTH = 80_000j  # add this for the next pair of ports


def _shore(west_m, east_m):
    north_m = np.linspace(-2e5, 2e5, 41)
    ring = degrees(np.append(west_m + 1j * north_m, east_m - 1j * north_m), *CENTRE)
    return shapely.Polygon(np.column_stack([ring["lon"], ring["lat"]]))


LAND = gpd.GeoDataFrame(geometry=[_shore(-1e5, 0), _shore(6e4, 16e4)], crs=4326)


class Ship:
    def __init__(self, subject, point, hour=0):
        self.subject = subject
        self.body = Body(START.timestamp() + hour * HOUR, point)
        self.start_s = self.body.now_s
        self.unheard = []

    def sail(self, *points, mps=8):
        for point in points:
            self.body.drift(np.array([0, abs(point - self.body.here) / mps]), np.array([self.body.here, point]))
        return self

    def lie(self, hours, swing_m=0):
        elapsed_s = np.linspace(0, hours * HOUR, 60)
        turn = np.exp(2j * np.pi * elapsed_s / min(hours * HOUR * 2, 12 * HOUR))
        self.body.drift(elapsed_s, self.body.here + swing_m * (turn - 1))
        return self

    def anchor(self, hours):
        return self.lie(hours, swing_m=100)

    def vanish(self, hours, point):
        self.unheard.append((self.body.now_s, self.body.now_s + hours * HOUR))
        self.body.drift(np.array([0, hours * HOUR]), np.array([self.body.here, point]))
        return self

    def ply(self, crossings, minutes, ends=(EAST, WEST)):
        for crossing in range(crossings):
            self.sail(ends[crossing % 2]).lie(minutes / 60)
        return self

    def fixes(self, interval_s=120, noise_m=2, **columns):
        time_s = np.arange(self.start_s, self.body.now_s + 1, interval_s)
        for since_s, until_s in self.unheard:
            time_s = time_s[(time_s <= since_s) | (time_s >= until_s)]
        points = self.body.at(time_s) + scatter(np.random.default_rng(0), len(time_s), noise_m)
        return fixes_frame(self.subject, time_s, points, *CENTRE).assign(**columns)


def places(*ships, settings=None, **more):
    """What `find_pois` makes of ships, or of their fixes."""
    fixes = pd.concat([ship.fixes() if isinstance(ship, Ship) else ship for ship in ships], ignore_index=True)
    return find_pois(fixes, settings=Settings(profile="ships", **settings or {}), land=LAND, **more)


def position(point):
    return {axis: values.item() for axis, values in degrees(np.array([point], complex), *CENTRE).items()}


def metres_from(rows, point):
    there = position(point)
    return 111_195 * np.hypot(rows.lat - there["lat"], (rows.lon - there["lon"]) * np.cos(np.radians(rows.lat)))


def hours(seconds):
    return list(np.round(seconds / HOUR, 1))
