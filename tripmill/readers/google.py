"""Google location history: Takeout's Records.json, and the Timeline exports of Android and iOS."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO, Any

import ijson

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.layouts import Layout, Row

GOOGLE = Layout("google", columns=("time", "lat", "lon", "accuracy_m", "speed_mps"))
MARKS = re.compile(rb'"(locations|semanticSegments|rawSignals|timelinePath|topCandidate)"\s*:')
_LISTS = ("locations", "semanticSegments", "rawSignals", None)  # on iOS the whole file is one list
_PAIR = re.compile(r"(?:geo:)?([^,°]*)°?,\s*([^,°]*)°?")

Values = tuple[object, ...]


def rows(stream: IO[bytes]) -> Iterator[Row]:
    """Every position with a time. A visit gives its place at both ends, and an activity its two ends."""
    found = (values for entry in _entries(stream) for values in _positions(entry))
    try:
        for number, values in enumerate(found, 1):
            yield number, *(None if value is None else str(value) for value in values)
    except ijson.JSONError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"it is not valid JSON ({cause}); export it again") from None


def _entries(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    """The entries of each list of positions, one at a time, since the file may be gigabytes long."""
    depth, key = 0, None
    entry_depth, builder = None, ijson.ObjectBuilder()
    for event, value in ijson.basic_parse(stream, use_float=True):
        if entry_depth is None and event == "map_key" and depth == 1:
            key = value
        elif entry_depth is None and event == "start_map" and key in _LISTS and depth == (2 if key else 1):
            entry_depth, builder = depth, ijson.ObjectBuilder()
        if event in ("start_map", "start_array"):
            limits.check_depth(depth := depth + 1)
        elif event in ("end_map", "end_array"):
            depth -= 1
        if entry_depth is not None:
            builder.event(event, value)
            if depth == entry_depth:
                entry_depth = None
                yield builder.value


def _positions(entry: dict[str, Any]) -> Iterator[Values]:
    start, end = entry.get("startTime"), entry.get("endTime")
    if "timestamp" in entry or "timestampMs" in entry or "latitudeE7" in entry:
        place = _e7(entry.get("latitudeE7")), _e7(entry.get("longitudeE7"))
        yield entry.get("timestamp", entry.get("timestampMs")), *place, entry.get("accuracy"), entry.get("velocity")
    elif isinstance(signal := entry.get("position"), dict):
        measures = signal.get("accuracyMeters"), signal.get("speedMetersPerSecond")
        yield signal.get("timestamp"), *_place(signal.get("LatLng")), *measures
    elif isinstance(path := entry.get("timelinePath"), list):
        for point in path:
            time = _at(point, "time") or _later(start, _at(point, "durationMinutesOffsetFromStartTime"))
            yield time, *_place(_at(point, "point")), None, None
    elif "visit" in entry:
        for time in (start, end):
            yield time, *_place(_at(entry, "visit", "topCandidate", "placeLocation")), None, None
    elif "activity" in entry:
        for time, side in ((start, "start"), (end, "end")):
            yield time, *_place(_at(entry, "activity", side)), None, None


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _e7(value: object) -> object:
    """Degrees from ten-millionths. Some exports write negative ones as unsigned 32-bit numbers."""
    return (value - 2**32 * (value >= 2**31)) / 1e7 if isinstance(value, int | float) else value and "?"


def _place(value: object) -> Values:
    """`geo:55.6,24.7` on iOS, and `{"latLng": "55.6°, 24.7°"}` or just that text on Android."""
    pair = _PAIR.fullmatch(str(_at(value, "latLng") or value))
    return pair.groups() if pair else (None, None)


def _later(start: object, minutes: object) -> str | None:
    try:
        return (datetime.fromisoformat(str(start)) + timedelta(minutes=float(str(minutes)))).isoformat()
    except (ValueError, OverflowError):
        return None
