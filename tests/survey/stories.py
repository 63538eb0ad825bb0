"""Stops, trips and legs written as a story, with no fixes: `Story().stay(8).go(2000, bus=2000).stay(24)`.

Times are hours since a Monday's midnight in Vienna. Places are metres east of home, and work is at 9,000.
"""

import numpy as np
import pandas as pd

from tests.survey.journeys import at
from tripmill import Settings, tabulate_survey
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.settings.survey import SurveySettings

LAT, LON = 48.2, 16.4
TRIP_H = 0.5


def position(east_m):
    return LAT, LON + east_m / METRES_PER_DEGREE / np.cos(np.radians(LAT))


class Story:
    def __init__(self, subject="ann", hour=0):
        self.subject = subject
        self.first_hour = self.hour = hour
        self.east_m = 0
        self.stops, self.trips, self.legs, self.corrections = [], [], [], []

    def span(self, start, end):
        return {"subject": self.subject, "started_at": at(start).round("s"), "finished_at": at(end).round("s")}

    def stay(self, until):
        lat, lon = position(self.east_m)
        stop = {"stop_id": f"{self.subject} {self.hour}", "lat": lat, "lon": lon, "is_transfer": False}
        self.stops.append(self.span(self.hour, until) | stop)
        self.hour = until
        return self

    def go(self, east_m, confidence=1.0, **metres_by_mode):
        trip_id = f"{self.subject} leaves at {self.hour}"
        hours = np.linspace(self.hour, self.hour + TRIP_H, len(metres_by_mode) + 1)
        for start, end, (mode, metres) in zip(hours[:-1], hours[1:], metres_by_mode.items(), strict=True):
            leg = {"trip_id": trip_id, "mode": mode, "inferred_mode": mode, "distance_m": metres}
            self.legs.append(self.span(start, end) | leg | {"confidence": confidence})
        names = ["origin_lat", "origin_lon", "destination_lat", "destination_lon"]
        ends = dict(zip(names, [*position(self.east_m), *position(east_m)], strict=True))
        length_m = sum(metres_by_mode.values())
        trip = {"trip_id": trip_id, "distance_m": length_m, "is_long_distance": length_m >= 100_000}
        self.trips.append(self.span(hours[0], hours[-1]) | trip | ends | {"observed_s": TRIP_H * 3600})
        self.hour += TRIP_H
        self.east_m = east_m
        return self

    def vanish(self, until, east_m):
        self.hour = until
        self.east_m = east_m
        return self

    def correct(self, hour, action, value=None):
        self.corrections.append(self.span(hour, hour) | {"action": action, "value": value})
        return self

    @property
    def anchors(self):
        names = ["subject", "home_lat", "home_lon", "work_lat", "work_lon"]
        return pd.DataFrame([(self.subject, *position(0), *position(9000))], columns=names)

    @property
    def coverage(self):
        rows = []
        for day in range(int(self.first_hour // 24), int(np.ceil(self.hour / 24))):
            start, end = max(self.first_hour, 24 * day), min(self.hour, 24 * day + 24 - 1 / 3600)
            date = pd.Timestamp("2024-05-06") + pd.Timedelta(days=day)
            rows.append(self.span(start, end) | {"day": date, "health": "ok", "observed_s": (end - start) * 3600})
        return rows


def frames_of(*stories):
    """The arguments of `tabulate_survey`."""
    names = ("coverage", "stops", "trips", "legs")
    frames = {name: pd.DataFrame([row for story in stories for row in getattr(story, name)]) for name in names}
    trips, stops = frames["trips"], frames["stops"]
    for end, own, other in (("origin", "started_at", "finished_at"), ("destination", "finished_at", "started_at")):
        found = trips[["subject", own]].merge(stops.rename(columns={own: "unused", other: own}), how="left")
        trips[f"{end}_stop_id"] = found.stop_id
    seen = trips.origin_stop_id.notna() + 2 * trips.destination_stop_id.notna()
    trips["status"] = pd.Index(["partial", "unfinished", "start_unseen", "complete"])[seen]
    fixes = stops[["subject"]].assign(time=stops.started_at)
    corrections = [row for story in stories for row in story.corrections]
    frames["corrections"] = pd.DataFrame(corrections) if corrections else None
    return frames | {"fixes": fixes, "anchors": pd.concat(story.anchors for story in stories)}


def survey_of(*stories, **given):
    """`given` has more arguments of `tabulate_survey`, and settings of the group `survey`."""
    rules = {
        name: given.pop(name)
        for name in list(given)
        if name in SurveySettings.model_fields and name not in ("weights", "corrections")
    }
    return tabulate_survey(**frames_of(*stories) | given, settings=Settings(survey=rules))
