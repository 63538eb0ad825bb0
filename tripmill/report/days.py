"""One subject's day: its map, and its timeline beside the diary's, as in the covering-circle paper's figure."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tripmill import clock
from tripmill.kernels import Floats
from tripmill.report.charts import GREY, INK, MODE_COLOURS, WHITE
from tripmill.report.scenes import Layer, MapShapes, Note, Scene, Style, circle
from tripmill.report.timeline import Timeline
from tripmill.report.words import distance, duration, percent, words
from tripmill.warehouse import Database

MOST_FIXES = 2_500
MOST_EPISODES = 600
_KINDS_ON_THE_MAP = ("stop", "leg")  # each has a layer of its name
_LEG_STYLES = [Style(words(mode), colour, 3.2) for mode, colour in MODE_COLOURS.items()]
_STOP_STYLES = [Style("Stop", INK, 11), Style("Transfer", WHITE, 8)]

Episode = dict[str, Any]
"""A stop, leg, gap or diary entry, as a row of `sql/report/day_episodes.sql`."""


class TimelineBlock(NamedTuple):
    """An episode on the timeline. `look` is its CSS class. If it is on the map too, `layer` and `feature` say where."""

    left_percent: float
    width_percent: float
    look: str
    note: Note
    layer: str | None
    feature: int


@dataclass(frozen=True)
class DayView:
    """What a page shows of one day. `coverage` is the day's row of that table. `track` has `time_s, lon, lat`."""

    coverage: dict[str, Any]
    zone: ZoneInfo
    track: pd.DataFrame
    episodes: list[Episode]

    def of_kind(self, *kinds: str) -> list[Episode]:
        """The episodes of these kinds, in order of time."""
        return [episode for episode in self.episodes if episode["kind"] in kinds]

    def local_time(self, time_s: float) -> datetime:
        """Seconds since 1970 as a time in the day's zone."""
        return datetime.fromtimestamp(time_s, self.zone)

    def note(self, episode: Episode) -> Note:
        """What the page says of an episode."""
        what = words(episode["look"])
        if episode["kind"] == "diary":
            what = f"Diary: {what}"
        title = f"{what}, {self._time_in_words(episode['start_s'])} to {self._time_in_words(episode['end_s'])}"
        return Note(title, " · ".join(_details(episode)))

    @cached_property
    def scene(self) -> Scene:
        """The day's map: the track, with the legs and the stops on top."""
        stops = self.of_kind("stop")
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
        since_s, until_s = _midnights_s(self.coverage["day"], self.zone)
        return Timeline.of(since_s, until_s, [(leg["start_s"], leg["end_s"]) for leg in legs])

    def blocks(self, *kinds: str) -> Iterator[TimelineBlock]:
        """The episodes of some kinds, placed on the timeline."""
        for kind in kinds:
            layer = kind if kind in _KINDS_ON_THE_MAP else None
            for feature, episode in enumerate(self.of_kind(kind)):
                left = self.timeline.place(episode["start_s"])
                right = self.timeline.place(episode["end_s"])
                yield TimelineBlock(left, round(right - left, 2), episode["look"], self.note(episode), layer, feature)

    def _time_in_words(self, time_s: float) -> str:
        """The local time, with its date if it lies on another day."""
        local = self.local_time(time_s)
        if local.date() == self.coverage["day"]:
            return f"{local:%H:%M}"
        return f"{local.day} {local:%b %H:%M}"

    def _leg_layer(self) -> Layer:
        legs = self.of_kind("leg")
        positions = self.track[["lon", "lat"]].to_numpy()
        time_s = self.track.time_s.to_numpy()
        lines = MapShapes.of([positions[_rows_around(time_s, leg["start_s"], leg["end_s"])] for leg in legs])
        modes = [list(MODE_COLOURS).index(leg["look"]) for leg in legs]
        return Layer("leg", "lines", lines, _LEG_STYLES, classes=[modes], notes=[self.note(leg) for leg in legs])

    def _stop_layer(self) -> Layer:
        stops = self.of_kind("stop")
        centres = MapShapes.dots([(stop["lon"], stop["lat"]) for stop in stops])
        is_transfer = [int(stop["look"] == "transfer") for stop in stops]
        notes = [self.note(stop) for stop in stops]
        return Layer("stop", "dots", centres, _STOP_STYLES, classes=[is_transfer], notes=notes)


def days(database: Database, coverage_rows: list[dict[str, Any]]) -> list[DayView]:
    """The view of each of some rows of `coverage`, in the same order."""
    if not coverage_rows:
        return []
    wanted = pd.DataFrame(coverage_rows).assign(day_number=range(len(coverage_rows)))
    points = database.query("report/day_tracks", wanted=wanted, most=MOST_FIXES)
    tracks = [track for _, track in points.groupby("day_number")]

    first_points = points.drop_duplicates("day_number")
    zones = [ZoneInfo(name) for name in clock.zones(first_points.lat.to_numpy(), first_points.lon.to_numpy())]
    midnights_s = [_midnights_s(row["day"], zone) for row, zone in zip(coverage_rows, zones, strict=True)]
    wanted[["since_s", "until_s"]] = midnights_s
    episodes = database.records("report/day_episodes", wanted=wanted, most=MOST_EPISODES)

    views = []
    for number, row in enumerate(coverage_rows):
        own_episodes = [episode for episode in episodes if episode["day_number"] == number]
        views.append(DayView(row, zones[number], tracks[number], own_episodes))
    return views


def _details(episode: Episode) -> Iterator[str]:
    """Each thing that is known of an episode, in words."""
    yield duration(episode["end_s"] - episode["start_s"])
    if episode["observed_s"] is not None:
        yield f"{duration(episode['observed_s'])} observed"
    if episode["radius_m"] is not None:
        yield f"radius {distance(episode['radius_m'])}"
    if episode["distance_m"] is not None:
        yield f"{distance(episode['distance_m'])} travelled"
    if episode["confidence"] is not None:
        yield f"confidence {percent(episode['confidence'])}"
    if episode["corrected_from"]:
        yield f"corrected from {episode['corrected_from']}"
    if episode["purpose"]:
        yield f"purpose: {episode['purpose']}"
    if episode["trip_id"]:
        yield f"trip {episode['trip_id']}"


def _rows_around(time_s: Floats, start_s: float, end_s: float) -> slice:
    """The rows from the last at or before the start to the first at or after the end. No position is made up."""
    first = np.searchsorted(time_s, start_s, "right") - 1
    last = np.searchsorted(time_s, end_s)
    return slice(max(first, 0), last + 1)


def _midnights_s(day: date, zone: ZoneInfo) -> tuple[float, float]:
    """When a local day begins and ends, in seconds since 1970."""
    midnight = datetime.combine(day, time(), zone)
    next_midnight = midnight + timedelta(days=1)
    return midnight.timestamp(), next_midnight.timestamp()
