"""Tracks written as a story: `Track().stay(3600).walk(east=500).silence(600)`."""

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

MIDNIGHT = pd.Timestamp("2024-05-06", tz="Europe/Vienna")
MINUTE, HOUR = 60, 3600


def at(hours):
    return (MIDNIGHT + pd.Timedelta(hours=hours)).tz_convert("UTC").as_unit("us")


def lasting_s(rows):
    return (rows.finished_at - rows.started_at).dt.total_seconds().tolist()


class Track:
    def __init__(self, subject="ann", hour=0.0, step_s=5, noise_m=3, lat=48.2, lon=16.4, seed=0):
        self.subject, self.step_s, self.noise_m, self.origin, self.seed = subject, step_s, noise_m, (lat, lon), seed
        self.times, self.points = [hour * HOUR], [0j]

    def go(self, seconds, east=0, north=0):
        steps = np.linspace(0, 1, max(1, round(seconds / self.step_s)) + 1)[1:]
        self.times += list(self.times[-1] + steps * seconds)
        self.points += list(self.points[-1] + steps * complex(east, north))
        return self

    def stay(self, seconds):
        return self.go(seconds)

    def until(self, hour):
        return self.go(hour * HOUR - self.times[-1])

    def walk(self, east=0, north=0):
        return self.ride(east, north, 1.3)

    def ride(self, east=0, north=0, speed_mps=12):
        return self.go(round(np.hypot(east, north) / speed_mps), east, north)

    def silence(self, seconds, east=0, north=0):
        self.times.append(self.times[-1] + seconds)
        self.points.append(self.points[-1] + complex(east, north))
        return self

    @property
    def fixes(self):
        noise = np.random.default_rng(self.seed).normal(0, self.noise_m, (2, len(self.points)))
        north, east = (
            (np.imag(self.points) + noise[0]) / METRES_PER_DEGREE,
            (np.real(self.points) + noise[1]) / METRES_PER_DEGREE,
        )
        lat, lon = self.origin
        return pd.DataFrame(
            {
                "subject": self.subject,
                "time": (at(0) + pd.to_timedelta(np.round(self.times), unit="s")).as_unit("us"),
                "lat": lat + north,
                "lon": (lon + east / np.cos(np.radians(lat)) + 180) % 360 - 180,
            }
        )


def erratic(seed, subject="ann", acts=40):
    """A life of every kind of act, in no sensible order."""
    rng, track = np.random.default_rng(seed), Track(subject, step_s=15, noise_m=8, seed=seed)
    for act in rng.integers(6, size=acts):
        seconds = round(rng.choice([40, 300, 900, 5000]) * rng.uniform(0.5, 1.5))
        way = np.exp(2j * np.pi * rng.random()) * min(seconds, 1200) * [0, 0.4, 1.3, 9, 0.1, 3][act]
        (track.go if act < 4 else track.silence)(seconds, way.real, way.imag)
    return track
