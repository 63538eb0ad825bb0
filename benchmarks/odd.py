"""Inputs that nothing was tuned to: one very long track, very many short ones, and a very large map."""

from pathlib import Path

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

CENTRE = (48.2, 16.4)


def wanderers(subjects: int, fixes: int, step_s: float, seed: int = 0) -> pd.DataFrame:
    """Subjects that stay, walk and drive by turns, for about 20 minutes each, within 10 km of the centre."""
    rng, size = np.random.default_rng(seed), subjects * fixes
    spell = np.cumsum(rng.random(size) < step_s / 1200)
    speed_mps = rng.choice([0.0, 1.3, 9.0], spell[-1] + 1, p=[0.4, 0.25, 0.35])[spell]
    heading = np.cumsum(rng.normal(0, 0.02 * step_s**0.5, size))
    frame = {"subject": pd.array([f"s{n:06}" for n in range(subjects)], "str").repeat(fixes)}
    elapsed = pd.to_timedelta(np.tile(np.arange(fixes) * step_s, subjects), unit="s").as_unit("us")
    frame["time"] = pd.Timestamp("2024-01-01 07:00Z") + elapsed
    for axis, part, centre, squeeze in (("lat", np.cos, CENTRE[0], 1.0), ("lon", np.sin, CENTRE[1], 1.5)):
        metres = np.abs((np.cumsum(speed_mps * step_s * part(heading)) + 10_000) % 40_000 - 20_000) - 10_000
        frame[axis] = np.round(centre + squeeze * (metres + rng.normal(0, 2, size)) / METRES_PER_DEGREE, 6)
    return pd.DataFrame(frame)


def one_long_track(fixes: int = 20_000_000) -> pd.DataFrame:
    """One subject, with a fix each second."""
    return wanderers(1, fixes, 1)


def many_short_tracks(subjects: int = 200_000) -> pd.DataFrame:
    """Many subjects, each with 50 fixes a minute apart."""
    return wanderers(subjects, 50, 60)


def street_grid(path: Path, side: int = 501, block_m: float = 100) -> Path:
    """Write a square grid of two-way streets around the centre as OSM PBF. A side of 501 has a million edges."""
    import osmium

    along = (np.arange(side) - side // 2) * block_m / METRES_PER_DEGREE
    nodes = 1 + np.arange(side * side).reshape(side, side)
    with osmium.SimpleWriter(path, overwrite=True) as writer:
        for (row, column), node in np.ndenumerate(nodes):
            place = (CENTRE[1] + 1.5 * along[column], CENTRE[0] + along[row])
            writer.add_node(osmium.osm.mutable.Node(id=int(node), location=place))
        for way, street in enumerate([*nodes, *nodes.T], 1):
            tags = {"highway": "primary" if way % 10 == 0 else "residential"}
            writer.add_way(osmium.osm.mutable.Way(id=way, nodes=street.tolist(), tags=tags))
    return path


def grid_rides(rides: int = 10_000, block_m: float = 100, seed: int = 0) -> pd.DataFrame:
    """Rides of ten minutes on `street_grid`, east and then north at 8 m/s, with a noisy fix every 30 s."""
    rng, driven = np.random.default_rng(seed), np.arange(21) * 240.0
    start = rng.integers(-200, 150, (2, rides, 1)) * block_m
    turn = rng.integers(5, 40, (rides, 1)) * block_m
    east, north = start + np.stack([np.minimum(driven, turn), np.maximum(driven - turn, 0)])
    noise = rng.normal(0, 6, (2, east.size))
    return pd.DataFrame(
        {
            "subject": pd.array([f"r{n:06}" for n in range(rides)], "str").repeat(len(driven)),
            "trip": "1",
            "time": pd.Timestamp("2024-01-01 07:00Z") + pd.to_timedelta(np.tile(driven / 8, rides), unit="s"),
            "lat": CENTRE[0] + (north.ravel() + noise[0]) / METRES_PER_DEGREE,
            "lon": CENTRE[1] + 1.5 * (east.ravel() + noise[1]) / METRES_PER_DEGREE,
        }
    )
