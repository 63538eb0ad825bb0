"""One subject's day: its map, and its timeline beside the diary's, as in the covering-circle paper's figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tripmill import clock
from tripmill.errors import UsageError
from tripmill.kernels import Floats
from tripmill.report.charts import AMBER, GREY, INK, MODE_COLOURS, RED, WHITE
from tripmill.report.episodes import Episode, details_of, title_of
from tripmill.report.scenes import Layer, MapShapes, Note, Scene, Style, circle
from tripmill.report.timeline import Timeline
from tripmill.report.words import words
from tripmill.warehouse import Database

MOST_FIXES = 2_500
MOST_EPISODES = 600
_KINDS_ON_THE_MAP = ("stop", "leg")  # each has a layer of its name
_LEG_STYLES = {mode: Style(words(mode), colour, 3.2, arrows=True) for mode, colour in MODE_COLOURS.items()}
_STOP_STYLES = {
    "stop": Style("Stop", INK, 11),
    "transfer": Style("Transfer", WHITE, 8),
    "added_stop": Style("Added stop", AMBER, 11),
    "removed_stop": Style("Removed stop", RED + "80", 8),
}


class TimelineBlock(NamedTuple):
    """An episode on the timeline. If it is on the map too, `layer` and `feature` say where."""

    left_percent: float
    width_percent: float
    episode: Episode
    note: Note
    layer: str | None
    feature: int


class DaySpan(NamedTuple):
    """When a subject's day begins and ends, in seconds since 1970, and the zone in which it begins."""

    since_s: float
    until_s: float
    zone: ZoneInfo


@dataclass(frozen=True)
class DayView:
    """What a page shows of one day. `facts` is a row of `sql/report/day_facts.sql`. `track` has `time_s, lon, lat`."""

    facts: dict[str, Any]
    span: DaySpan
    track: pd.DataFrame
    episodes: list[Episode]

    def of_kind(self, *kinds: str) -> list[Episode]:
        """The episodes of these kinds, in order of time."""
        return [episode for episode in self.episodes if episode["kind"] in kinds]

    def local_time(self, time_s: float) -> datetime:
        """Seconds since 1970 as the time where the subject then was."""
        row = np.searchsorted(self.track.time_s, time_s, "right") - 1
        return datetime.fromtimestamp(time_s, self.span.zone if row < 0 else ZoneInfo(self._zones[row]))

    def note(self, episode: Episode) -> Note:
        """What the page says of an episode."""
        return Note(f"{title_of(episode)}, {self.times_of(episode)}", " · ".join(details_of(episode)))

    def times_of(self, episode: Episode) -> str:
        """When an episode began and ended, in words."""
        return f"{self._time_in_words(episode['start_s'])} to {self._time_in_words(episode['end_s'])}"

    @cached_property
    def scene(self) -> Scene | None:
        """The day's map: the track, with the legs and the stops on top. A day with only a diary has none."""
        if self.track.empty:
            return None
        stops = [stop for stop in self.of_kind("stop") if stop["radius_m"] is not None]
        circles = MapShapes.of([circle(stop["lon"], stop["lat"], stop["radius_m"]) for stop in stops])
        track = MapShapes.of([self.track[["lon", "lat"]].to_numpy()])
        return Scene.fitting(
            Layer("track", "lines", track, [Style("Track", GREY, 1.3, dashed=True)]),
            Layer("circles", "areas", circles, [Style("", INK, 1)]),
            self._leg_layer(),
            self._stop_layer(),
        )

    @cached_property
    def timeline(self) -> Timeline:
        """The day's time axis, on which the hours with tracked or reported travel are wide."""
        legs = [episode for episode in self.of_kind("leg", "diary") if episode["look"] != "stay"]
        return Timeline.of(self.span.since_s, self.span.until_s, [(leg["start_s"], leg["end_s"]) for leg in legs])

    def blocks(self, *kinds: str) -> Iterator[TimelineBlock]:
        """The episodes of some kinds, placed on the timeline."""
        for kind in kinds:
            layer = kind if kind in _KINDS_ON_THE_MAP else None
            for feature, episode in enumerate(self.of_kind(kind)):
                left = self.timeline.place(episode["start_s"])
                right = self.timeline.place(episode["end_s"])
                yield TimelineBlock(left, round(right - left, 2), episode, self.note(episode), layer, feature)

    def track_points(self) -> list[dict[str, Any]]:
        """Each point of the track, with the local `clock` at it."""
        points = self.track[["time_s", "lon", "lat"]].round(6).to_dict("records")
        zones = map(ZoneInfo, self._zones)
        return [
            point | {"clock": f"{datetime.fromtimestamp(point['time_s'], zone):%H:%M:%S}"}
            for point, zone in zip(points, zones, strict=True)
        ]

    @cached_property
    def _zones(self) -> pd.Categorical:
        return clock.zones(self.track.lat.to_numpy(), self.track.lon.to_numpy())

    def _time_in_words(self, time_s: float) -> str:
        """The local time, with its date if it lies on another day, and with its offset if it lies in another zone."""
        local = self.local_time(time_s)
        text = f"{local:%H:%M}" if local.date() == self.facts["day"] else f"{local.day} {local:%b %H:%M}"
        if local.utcoffset() != local.astimezone(self.span.zone).utcoffset():
            return f"{text} (UTC{local:%z})"
        return text

    def _leg_layer(self) -> Layer:
        legs = self.of_kind("leg")
        positions = self.track[["lon", "lat"]].to_numpy()
        time_s = self.track.time_s.to_numpy()
        lines = MapShapes.of([positions[_rows_around(time_s, leg["start_s"], leg["end_s"])] for leg in legs])
        modes = [list(_LEG_STYLES).index(leg["look"]) for leg in legs]
        notes = [self.note(leg) for leg in legs]
        return Layer("leg", "lines", lines, list(_LEG_STYLES.values()), classes=[modes], notes=notes)

    def _stop_layer(self) -> Layer:
        stops = self.of_kind("stop")
        centres = MapShapes.dots([(stop["lon"], stop["lat"]) for stop in stops])
        looks = [list(_STOP_STYLES).index(stop["look"]) for stop in stops]
        notes = [self.note(stop) for stop in stops]
        return Layer("stop", "dots", centres, list(_STOP_STYLES.values()), classes=[looks], notes=notes)


def days(database: Database, subject_days: Sequence[dict[str, Any]], home_zone: str | None = None) -> list[DayView]:
    """The view of each `subject` and `day`, in the same order. `home_zone` serves for someone who has no fix."""
    if not subject_days:
        return []
    wanted = pd.DataFrame(subject_days, columns=["subject", "day"]).assign(day_number=range(len(subject_days)))
    facts = database.records("report/day_facts", wanted=wanted)
    spans = [_span_of(day_facts, home_zone or "UTC") for day_facts in facts]
    wanted["since_s"] = [span.since_s for span in spans]
    wanted["until_s"] = [span.until_s for span in spans]
    points = database.query("report/day_tracks", wanted=wanted, most=MOST_FIXES)
    episodes = database.records("report/day_episodes", wanted=wanted, most=MOST_EPISODES)

    views = []
    for number in wanted.day_number:
        own_episodes = [episode for episode in episodes if episode["day_number"] == number]
        views.append(DayView(facts[number], spans[number], points[points.day_number == number], own_episodes))
    return views


def bare_day(database: Database, subject: str, day: str, home_zone: str | None = None) -> DayView:
    """A day's facts and span alone, which are quicker to get. It has no track and no episodes."""
    wanted = pd.DataFrame({"subject": [subject], "day": [_date(day)], "day_number": [0]})
    facts = database.record("report/day_facts", wanted=wanted)
    return DayView(facts, _span_of(facts, home_zone or "UTC"), pd.DataFrame(columns=["time_s", "lon", "lat"]), [])


def find_day(database: Database, subject: str, day: str, home_zone: str | None = None) -> DayView:
    """The view of a day that a user has named, which must have fixes, a stop or a diary."""
    wanted = _date(day)
    nearest = database.record("report/nearest_day", subject=subject, day=wanted)
    if not (nearest["day"] or nearest["has_diary"]):
        raise UsageError(f"there is no subject {subject}; the `subjects` table lists them")
    [view] = days(database, [{"subject": subject, "day": wanted}], home_zone)
    if not (view.facts["fixes"] or view.facts["status"] or view.episodes):
        other_day = f"; the nearest day with any is {nearest['day']}" if nearest["day"] else ""
        raise UsageError(f"{subject} has no record on {wanted}{other_day}")
    return view


def _date(day: str) -> date:
    try:
        return date.fromisoformat(day)
    except ValueError:
        raise UsageError(f"a day is a date such as 2024-05-06, not {day}") from None


def _span_of(facts: dict[str, Any], home_zone: str) -> DaySpan:
    """From midnight where the day began to midnight where it ended, which after a flight is not 24 hours."""
    first_zone = last_zone = ZoneInfo(home_zone)
    if facts["first_position"]:
        lat, lon = np.transpose([facts["first_position"], facts["last_position"]])
        first_zone, last_zone = map(ZoneInfo, clock.zones(lat, lon))
    since_s = datetime.combine(facts["day"], time(), first_zone).timestamp()
    until_s = datetime.combine(facts["day"] + timedelta(days=1), time(), last_zone).timestamp()
    return DaySpan(min(since_s, facts["first_s"] or since_s), max(until_s, facts["last_s"] or until_s), first_zone)


def _rows_around(time_s: Floats, start_s: float, end_s: float) -> slice:
    """The rows from the last at or before the start to the first at or after the end. No position is made up."""
    first = np.searchsorted(time_s, start_s, "right") - 1
    last = np.searchsorted(time_s, end_s)
    return slice(max(first, 0), last + 1)
