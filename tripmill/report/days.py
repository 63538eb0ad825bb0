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
from tripmill.report.charts import GREY, INK, MODE_COLOURS
from tripmill.report.scenes import Layer, Note, Scene, Shapes, Style, circle
from tripmill.report.timeline import Timeline
from tripmill.report.words import distance, duration, percent, words
from tripmill.warehouse import Database

MOST_FIXES = 2_500
MOST_EPISODES = 600
_LEG_STYLES = [Style(words(mode), colour, 3.2) for mode, colour in MODE_COLOURS.items()]
_STOP_STYLES = [Style("Stop", INK, 11), Style("Transfer", "#ffffff", 8)]


class Block(NamedTuple):
    """A stretch of a timeline, placed in percent of its width. `pick` is its layer and feature on the map."""

    left: float
    width: float
    look: str
    note: Note
    pick: tuple[str, int] | None


@dataclass(frozen=True)
class Day:
    """`episodes` are stops, legs, gaps and the diary's entries; `track` has rows of seconds, longitude and latitude."""

    coverage: dict[str, Any]
    zone: ZoneInfo
    track: Floats
    episodes: list[dict[str, Any]]

    def of_kind(self, *kinds: str) -> list[dict[str, Any]]:
        return [episode for episode in self.episodes if episode["kind"] in kinds]

    def clock(self, time_s: float) -> str:
        """The local time, with the date if that is another."""
        local = datetime.fromtimestamp(time_s, self.zone)
        return f"{local:%H:%M}" if local.date() == self.coverage["day"] else f"{local.day} {local:%b %H:%M}"

    def note(self, episode: dict[str, Any]) -> Note:
        span = f"{self.clock(episode['start_s'])} to {self.clock(episode['end_s'])}"
        facts = {
            "{}": duration(episode["end_s"] - episode["start_s"]),
            "{} observed": episode["observed_s"] is not None and duration(episode["observed_s"]),
            "radius {}": episode["radius_m"] is not None and distance(episode["radius_m"]),
            "{} travelled": episode["distance_m"] is not None and distance(episode["distance_m"]),
            "confidence {}": episode["confidence"] is not None and percent(episode["confidence"]),
            "corrected from {}": episode["overruled"],
            "purpose: {}": episode["purpose"],
            "trip {}": episode["trip_id"],
        }
        what = ("Diary: " if episode["kind"] == "diary" else "") + words(episode["look"])
        return Note(f"{what}, {span}", " · ".join(form.format(fact) for form, fact in facts.items() if fact))

    @cached_property
    def scene(self) -> Scene:
        stops, legs = self.of_kind("stop"), self.of_kind("leg")
        circles = Shapes.of([circle(stop["lon"], stop["lat"], stop["radius_m"]) for stop in stops])
        centres = Shapes.dots([(stop["lon"], stop["lat"]) for stop in stops])
        lines = Shapes.of([self._between(leg["start_s"], leg["end_s"]) for leg in legs])
        modes = [list(MODE_COLOURS).index(leg["look"]) for leg in legs]
        transfers = [int(stop["look"] == "transfer") for stop in stops]
        return Scene.fitting(
            Layer("track", "lines", Shapes.of([self.track[:, 1:]]), [Style("Track", GREY, 1.3, dashed=True)]),
            Layer("circles", "areas", circles, [Style("", INK, 1)]),
            Layer("leg", "lines", lines, _LEG_STYLES, [modes], [self.note(leg) for leg in legs]),
            Layer("stop", "dots", centres, _STOP_STYLES, [transfers], [self.note(stop) for stop in stops]),
        )

    @cached_property
    def timeline(self) -> Timeline:
        travel = [(leg["start_s"], leg["end_s"]) for leg in self.of_kind("leg", "diary") if leg["look"] != "stay"]
        return Timeline.of(*_bounds_s(self.coverage["day"], self.zone), travel)

    def blocks(self, *kinds: str) -> Iterator[Block]:
        """The episodes of some kinds, on the timeline."""
        for kind in kinds:
            for place, episode in enumerate(self.of_kind(kind)):
                left, right = self.timeline.place(episode["start_s"]), self.timeline.place(episode["end_s"])
                pick = (kind, place) if kind in ("stop", "leg") else None
                yield Block(left, round(right - left, 2), episode["look"], self.note(episode), pick)

    def _between(self, start_s: float, end_s: float) -> Floats:
        """The track from one time to another. Its ends are the nearest positions, since none is made up."""
        time_s = self.track[:, 0]
        first, last = np.searchsorted(time_s, start_s, "right") - 1, np.searchsorted(time_s, end_s)
        return self.track[max(first, 0) : last + 1, 1:]


def days(database: Database, chosen: list[dict[str, Any]]) -> list[Day]:
    """Everything about some rows of `coverage`."""
    if not chosen:
        return []
    wanted = pd.DataFrame(chosen).assign(place=range(len(chosen)))
    points = database.query("report/day_tracks", wanted=wanted, most=MOST_FIXES)
    tracks = np.split(points[["time_s", "lon", "lat"]].to_numpy(), np.flatnonzero(np.diff(points.place)) + 1)
    _, lon, lat = np.array([track[0] for track in tracks]).T
    zones = [ZoneInfo(name) for name in clock.zones(lat, lon)]
    wanted[["since_s", "until_s"]] = [_bounds_s(row["day"], zone) for row, zone in zip(chosen, zones, strict=True)]
    episodes = database.records("report/day_episodes", wanted=wanted, most=MOST_EPISODES)
    return [
        Day(row, zones[place], tracks[place], [episode for episode in episodes if episode["place"] == place])
        for place, row in enumerate(chosen)
    ]


def _bounds_s(day: date, zone: ZoneInfo) -> tuple[float, float]:
    midnight = datetime.combine(day, time(), zone)
    return midnight.timestamp(), (midnight + timedelta(days=1)).timestamp()
