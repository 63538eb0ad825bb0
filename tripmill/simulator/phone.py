"""What a traveller's phone logs: a fix every few seconds on the move, one a minute indoors, or none at all."""

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats
from tripmill.simulator.frames import fixes_frame
from tripmill.simulator.noise import scatter, wander
from tripmill.simulator.traveller import Traveller

_DOORWAY_S = 30  # for this long after arriving and before leaving, the phone logs as it does outdoors
_INDOOR_INTERVAL_S = 60.0
_SILENT_SHARE = 0.4  # of the stops in buildings, in which the phone has no signal


def logged_fixes(traveller: Traveller, interval_s: float, noise_m: float) -> pd.DataFrame:
    """The fixes as `subject, time, lat, lon, accuracy_m`. Indoors they drift, and their stated accuracy is worse."""
    rng = traveller.rng
    time_s, indoors = _logged_times(traveller, interval_s)
    error = wander(rng, time_s, noise_m, memory_s=40) + scatter(rng, len(time_s), noise_m / 4)
    error += indoors * wander(rng, time_s, 3.5 * noise_m, memory_s=180)
    accuracy_m = noise_m * np.where(indoors, 6, 2) * rng.lognormal(0, 0.3, len(time_s))

    town = traveller.guide.town
    fixes = fixes_frame(traveller.subject, time_s, traveller.body.at(time_s) + error, town.lat, town.lon)
    return fixes.assign(accuracy_m=accuracy_m.round(1))


def _logged_times(traveller: Traveller, interval_s: float) -> tuple[Floats, Flags]:
    """When the phone logs a fix, and whether it is indoors then."""
    visits = [stop for stop in traveller.stops if not stop["is_transfer"]]
    enters_s = np.array([visit["started_at"] for visit in visits])
    leaves_s = np.array([visit["finished_at"] for visit in visits])
    visit_is_silent = traveller.rng.random(len(visits)) < _SILENT_SHARE

    time_s = np.arange(enters_s[0], leaves_s[-1], interval_s)
    latest_visit = np.searchsorted(enters_s, time_s, side="right") - 1
    from_door_s = np.minimum(time_s - enters_s[latest_visit], leaves_s[latest_visit] - time_s)  # negative outdoors
    due_indoors = ~visit_is_silent[latest_visit] & (time_s % _INDOOR_INTERVAL_S < interval_s)
    is_logged = (from_door_s < _DOORWAY_S) | due_indoors
    return time_s[is_logged], from_door_s[is_logged] > _DOORWAY_S
