"""Journeys written as lists of (seconds, speed) spells, with a fix every few seconds."""

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

START = pd.Timestamp("2024-05-06 08:00Z").as_unit("us")
TURN, SILENT = "turn", "silent"

WALK = [(150, 1.3), (150, 1.3, TURN)]
STAY = [(1800, 0)]
BIKE = [(100, 4.5, TURN), (100, 5), (15, 0)] * 4
BUS = [(10, 5), (30, 11), (10, 5), (25, 0)] * 10 + [(10, 5), (30, 11)]
CAR = [(60, 9), (20, 0), (90, 12, TURN), (150, 22, TURN), (80, 12, TURN), (30, 0), (50, 8, TURN)]
METRO = [(1200, 8000 / 1200, SILENT)]
TRAIN = [(30, 12), (200, 28), (30, 12), (45, 0)] * 5 + [(30, 12), (200, 28), (30, 12)]


def journey(*parts, subject="ann", every_s=5, noise_m=2.0, lat=48.2, lon=16.4, seed=0):
    """Fixes of the spells in turn. A spell may begin with a `TURN`, left and right by turns, or be `SILENT`."""
    spells = [spell for part in parts for spell in part]
    lengths = [spell[0] for spell in spells]
    turns = np.cumsum([TURN in spell for spell in spells]) % 2
    velocity = np.repeat([spell[1] for spell in spells] * 1j**turns, lengths)
    place = np.append(0, np.cumsum(velocity))
    heard = np.append(True, np.repeat([SILENT not in spell for spell in spells], lengths))
    second = np.flatnonzero(heard & (np.arange(len(place)) % every_s == 0))
    place = place[second] + np.random.default_rng(seed).normal(0, noise_m, (len(second), 2)) @ [1, 1j]
    east = lon + place.real / METRES_PER_DEGREE / np.cos(np.radians(lat))
    times = START + pd.to_timedelta(second, unit="s").as_unit("us")
    return pd.DataFrame(
        {
            "subject": subject,
            "time": times,
            "lat": lat + place.imag / METRES_PER_DEGREE,
            "lon": (east + 180) % 360 - 180,
        }
    )


def at(seconds):
    return START + pd.Timedelta(seconds=seconds)
