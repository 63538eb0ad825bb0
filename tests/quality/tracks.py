"""Small tracks to clean and to check."""

import numpy as np
import pandas as pd

from tripmill.geodesy import METRES_PER_DEGREE

START = pd.Timestamp("2024-05-06 08:00Z").as_unit("us")


def track(fixes=60, *, step_s=10, speed_mps=1.4, subject="ann", start=START, lat=48.0, lon=11.0, seed=0):
    """Steady travel northwards, with two metres of noise."""
    elapsed_s = np.arange(fixes) * step_s
    north_m, east_m = np.random.default_rng(seed).normal(0, 2, (2, fixes))
    return pd.DataFrame(
        {
            "subject": subject,
            "time": start + pd.to_timedelta(elapsed_s, unit="s").as_unit("us"),
            "lat": np.round(lat + (speed_mps * elapsed_s + north_m) / METRES_PER_DEGREE, 6),
            "lon": np.round(lon + east_m / METRES_PER_DEGREE, 6),
        }
    )


def moved(records, rows, *, north_m=0.0, east_m=0.0):
    """A copy in which some rows are elsewhere."""
    records = records.copy()
    records.loc[rows, "lat"] += np.asarray(north_m) / METRES_PER_DEGREE
    records.loc[rows, "lon"] += np.asarray(east_m) / METRES_PER_DEGREE / np.cos(np.radians(records.lat.iloc[0]))
    return records


def messy(seed, fixes=600, subject="ann"):
    """Days of uneven sampling, with spikes, repeats, conflicts and poor reception in plenty."""
    rng = np.random.default_rng(seed)
    records = track(fixes, subject=subject, seed=seed)
    steps_s = rng.choice([0, 5, 60, 290, 900, 3600, 20_000], fixes, p=[0.05, 0.3, 0.3, 0.2, 0.09, 0.055, 0.005])
    records["time"] = START + pd.to_timedelta(np.cumsum(steps_s), unit="s").as_unit("us")
    records["accuracy_m"] = rng.choice([10, 400], fixes, p=[0.8, 0.2]).astype("float32")
    wild = np.flatnonzero(rng.random(fixes) < 0.15)
    records = moved(records, wild, east_m=rng.choice([3e3, -2e4, 2e6], len(wild)))
    return pd.concat([records, records.sample(20, random_state=seed)], ignore_index=True)
