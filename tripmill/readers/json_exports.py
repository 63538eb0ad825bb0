"""The apps whose JSON is known, and where in it their points are.

A *path* leads to a value through keys, as in `data.ts`. A number in it is a place in a list, and `a|b` is `a` or
else `b`. The objects that are taken from a file one at a time are its *entries*.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tripmill.readers.columns import unit_in_name
from tripmill.readers.layouts import Layout


class Points(NamedTuple):
    """One kind of point in an export's entries."""

    at: str
    """The path from an entry to a point or a list of points. With "", the entry itself is the point."""
    paths: Mapping[str, str]
    """The path from a point to each column. One that begins with a slash starts at the entry. Its last key may
    state a unit, as `latE7` does."""
    only_where: tuple[str, tuple[str, ...]] | None = None
    """A path from the entry, and the values that it must have."""


class Export(NamedTuple):
    """What an app exports. Its entries are in the `lists` that have these keys, or else at the top of the file."""

    format: str
    signature: str
    """A pattern that the start of the file holds."""
    lists: tuple[str, ...]
    points: tuple[Points, ...]

    @property
    def layout(self) -> Layout:
        """The columns of all its kinds of point."""
        paths = {column: path for points in self.points for column, path in points.paths.items()}
        units = {column: unit for column, path in paths.items() if (unit := unit_in_name(column, path))}
        return Layout(self.format, columns=tuple(paths), units=tuple(units.items()))


def _visit(at: str, place: Mapping[str, str], start: str, end: str) -> tuple[Points, Points]:
    """A visit gives its place at its start and at its end. `timelines` sees that it becomes a stop."""
    return Points(at, {**place, "time": start, "until": end}), Points(at, {**place, "time": end})


def _ends(start_at: str, end_at: str, place: Mapping[str, str], start: str, end: str) -> tuple[Points, Points]:
    return Points(start_at, {**place, "time": start}), Points(end_at, {**place, "time": end})


_E7 = {"lat": "latitudeE7|latE7", "lon": "longitudeE7|lngE7"}
_TIME = {"time": "timestamp|timestampMs"}
_AS_TEXT = {"lat_lon": "latLng|"}  # Android puts the text of a place under a key, and iOS gives the text itself
_SPAN = ("/startTime", "/endTime")
_OLD_SPAN = tuple(
    "|".join(
        f"/{kind}.duration.{end}Timestamp{unit}" for kind in ("placeVisit", "activitySegment") for unit in ("", "Ms")
    )
    for end in ("start", "end")
)
_EDITED = ("userEditedSemanticSegment", "inferredSemanticSegment")
_EDITED_SPAN = tuple("|".join(f"/{kind}.{end}Time" for kind in _EDITED) for end in ("start", "end"))


def _in_edit(path: str) -> str:
    return "|".join(f"{kind}.segment.{path}" for kind in _EDITED)


# fmt: off
EXPORTS = (
    Export("google", r'"timelineObjects"\s*:', ("timelineObjects",), (  # Semantic Location History
        *_visit("placeVisit", {"lat": "location.latitudeE7|centerLatE7", "lon": "location.longitudeE7|centerLngE7"},
                *_OLD_SPAN),
        *_ends("activitySegment.startLocation", "activitySegment.endLocation", _E7, *_OLD_SPAN),
        Points("activitySegment.simplifiedRawPath.points",
               {"lat": "latE7", "lon": "lngE7", **_TIME, "accuracy_m": "accuracyMeters"}),
    )),
    Export("google", r'"timelineEdits"\s*:', ("timelineEdits",), (
        Points("rawSignal.signal.position", {"lat": "point.latE7", "lon": "point.lngE7", **_TIME, "device": "/deviceId",
                                             "accuracy_m": "accuracyMm", "speed_mps": "speedMetersPerSecond"}),
        *_visit(_in_edit("visit.topCandidate.placeLocation"), _E7, *_EDITED_SPAN),
        *_ends(_in_edit("activity.start"), _in_edit("activity.end"), _E7, *_EDITED_SPAN),
    )),
    Export("google", r'"(semanticSegments|rawSignals|timelinePath|topCandidate)"\s*:',  # Timeline, from a phone
           ("semanticSegments", "rawSignals"), (
        Points("position", {"lat_lon": "LatLng|latLng", **_TIME, "accuracy_m": "accuracyMeters",
                            "speed_mps": "speedMetersPerSecond"}),
        Points("timelinePath", {"lat_lon": "point", "time": "time|/startTime",
                                "later_min": "durationMinutesOffsetFromStartTime"}),
        *_visit("visit.topCandidate.placeLocation", _AS_TEXT, *_SPAN),
        *_ends("activity.start", "activity.end", _AS_TEXT, *_SPAN),
    )),
    Export("google", r'"locations"\s*:\s*\[(\s*\]|.*"latitudeE7")', ("locations",), (  # Records.json
        Points("", {**_E7, **_TIME, "accuracy_m": "accuracy", "speed_mps": "velocity", "device": "deviceTag"}),
    )),
    Export("overland", r'"locations"\s*:\s*\[.*"Feature"', ("locations",), (
        Points("", {"lat": "geometry.coordinates.1", "lon": "geometry.coordinates.0", "time": "properties.timestamp",
                    "subject": "properties.device_id|properties.unique_id", "speed_mps": "properties.speed",
                    "accuracy_m": "properties.horizontal_accuracy"}),
    )),
    Export("owntracks", r'"_type"\s*:\s*"(location|lwt|transition|waypoint|card|status)"', ("data", "locations"), (
        Points("", {"lat": "lat", "lon": "lon", "time": "tst", "subject": "username|topic|tid", "accuracy_m": "acc",
                    "speed_kmh": "vel"}, only_where=("_type", ("location",))),
    )),
    Export("emission", r'"metadata"\s*:\s*\{[^{}]*"(write_ts"|key"\s*:\s*"background/)', ("phone_data",), (
        Points("data", {"lat": "latitude|loc.coordinates.1", "lon": "longitude|loc.coordinates.0", "time": "ts",
                        "subject": "/user_id.$uuid|/user_id", "accuracy_m": "accuracy", "speed_mps": "sensed_speed"},
               only_where=("metadata.key", ("background/location", "background/filtered_location"))),
    )),
)
# fmt: on
OWNTRACKS = next(export for export in EXPORTS if export.format == "owntracks")


def export_of(head: str) -> Export | None:
    """The known export whose file begins with this text."""
    return next((export for export in EXPORTS if re.search(export.signature, head, re.DOTALL)), None)
