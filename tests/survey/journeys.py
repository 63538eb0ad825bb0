"""Tracks written as a story: `Track().stay(3600).walk(east=500).silence(600)`."""

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

MIDNIGHT = pd.Timestamp("2024-05-06", tz="Europe/Vienna")
MINUTE = 60
HOUR = 3600


def at(hours):
    return (MIDNIGHT + pd.Timedelta(hours=hours)).tz_convert("UTC").as_unit("us")


def lasting_s(rows):
    return (rows.finished_at - rows.started_at).dt.total_seconds().tolist()


def towards(angle, metres):
    """The metres east and north of a step at an angle, in radians from east."""
    return np.array([np.cos(angle), np.sin(angle)]) * metres


class Track:
    """`times` are in seconds since midnight, and `points` are metres east and north of `origin`."""

    def __init__(self, subject="ann", hour=0.0, step_s=5, noise_m=3, lat=48.2, lon=16.4, seed=0):
        self.subject = subject
        self.step_s = step_s
        self.noise_m = noise_m
        self.origin = (lat, lon)
        self.seed = seed
        self.times = [hour * HOUR]
        self.points = [np.zeros(2)]

    def go(self, seconds, east=0, north=0):
        steps = max(1, round(seconds / self.step_s))
        progress = np.linspace(0, 1, steps + 1)[1:]
        self.times += list(self.times[-1] + progress * seconds)
        self.points += list(self.points[-1] + np.outer(progress, [east, north]))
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
        self.points.append(self.points[-1] + np.array([east, north]))
        return self

    @property
    def fixes(self):
        north_noise_m, east_noise_m = np.random.default_rng(self.seed).normal(0, self.noise_m, (2, len(self.points)))
        east_m, north_m = np.array(self.points).T
        north = (north_m + north_noise_m) / METRES_PER_DEGREE
        east = (east_m + east_noise_m) / METRES_PER_DEGREE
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
    """Standing, creeping, walking, riding and two kinds of silence, in no sensible order."""
    rng = np.random.default_rng(seed)
    track = Track(subject, step_s=15, noise_m=8, seed=seed)
    moves = [(track.go, 0), (track.go, 0.4), (track.go, 1.3), (track.go, 9), (track.silence, 0.1), (track.silence, 3)]
    for act in rng.integers(len(moves), size=acts):
        move, speed_mps = moves[act]
        seconds = round(rng.choice([40, 300, 900, 5000]) * rng.uniform(0.5, 1.5))
        move(seconds, *towards(2 * np.pi * rng.random(), min(seconds, 1200) * speed_mps))
    return track
