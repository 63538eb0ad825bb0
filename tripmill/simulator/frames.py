"""The simulator's records as frames, with instants for its seconds and degrees for its points."""

from typing import Any

import pandas as pd

from tripmill.clock import instants
from tripmill.kernels import Floats
from tripmill.simulator.plane import PlanePoints, degrees

Row = dict[str, Any]


def fixes_frame(subject: str, time_s: Floats, points: PlanePoints, lat: float, lon: float) -> pd.DataFrame:
    """One subject's fixes as `subject, time, lat, lon`, around a centre at `lat, lon`."""
    return pd.DataFrame({"subject": subject, "time": instants(time_s), **degrees(points, lat, lon)})


def truth_frame(rows: list[Row], lat: float, lon: float) -> pd.DataFrame:
    """Rows as a frame, around a centre at `lat, lon`.

    Columns that end in `_at` become instants. One that ends in `point` becomes two, which end in `lat` and `lon`.
    """
    frame = pd.DataFrame(rows)
    for name in list(frame):
        if name.endswith("_at"):
            frame[name] = instants(frame[name].to_numpy(float).round())
        elif name.endswith("point"):
            points = frame.pop(name).to_numpy(complex)
            for axis, values in degrees(points, lat, lon).items():
                frame[name.removesuffix("point") + axis] = values
    return frame
