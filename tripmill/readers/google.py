"""Google location history: Takeout's Records.json, and the Timeline exports of Android and iOS."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO, Any

import ijson

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.chunks import Row
from tripmill.readers.layouts import Layout

SIGNATURE = re.compile(rb'"(locations|semanticSegments|rawSignals|timelinePath|topCandidate)"\s*:')
LAYOUT = Layout("google", columns=("time", "lat", "lon", "accuracy_m", "speed_mps"))

_LISTS_OF_ENTRIES = ("locations", "semanticSegments", "rawSignals")
_LAT_AND_LON = re.compile(r"(?:geo:)?([^,°]*)°?,\s*([^,°]*)°?")
_UNREADABLE = "?"

_FixValues = tuple[object, object, object, object, object]  # in the order of the layout's columns


def rows(stream: IO[bytes]) -> Iterator[Row]:
    """Every position with a time. A visit gives its place at its start and its end, and an activity its two ends."""
    fixes = (fix for entry in _entries(stream) for fix in _fixes(entry))
    try:
        for number, fix in enumerate(fixes, 1):
            yield number, *[None if value is None else str(value) for value in fix]
    except ijson.JSONError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"it is not valid JSON ({cause}); export it again") from None


def _entries(stream: IO[bytes]) -> Iterator[dict[str, Any]]:
    """The objects in each list of entries, one at a time, since the file may be gigabytes long."""
    events = ijson.basic_parse(stream, use_float=True)
    depth = 0
    entry_depth: int | None = 1  # on iOS the whole file is one list
    for event, value in events:
        if event == "map_key" and depth == 1:
            entry_depth = 2 if value in _LISTS_OF_ENTRIES else None
        elif event == "start_map" and depth == entry_depth:
            yield _rest_of_object(events, depth)
        elif event in ("start_map", "start_array"):
            depth += 1
            limits.check_depth(depth)
        elif event in ("end_map", "end_array"):
            depth -= 1


def _rest_of_object(events: Iterator[tuple[str, object]], outer_depth: int) -> dict[str, Any]:
    """Build the object whose opening brace was the last event."""
    builder = ijson.ObjectBuilder()
    builder.event("start_map", None)
    depth = outer_depth + 1
    for event, value in events:
        builder.event(event, value)
        if event in ("start_map", "start_array"):
            depth += 1
            limits.check_depth(depth)
        elif event in ("end_map", "end_array"):
            depth -= 1
            if depth == outer_depth:
                break
    entry: dict[str, Any] = builder.value
    return entry


def _fixes(entry: dict[str, Any]) -> Iterator[_FixValues]:
    """The fixes in one entry, of whichever kind it is."""
    if "timestamp" in entry or "timestampMs" in entry or "latitudeE7" in entry:
        time = entry.get("timestamp", entry.get("timestampMs"))
        lat = _degrees_from_e7(entry.get("latitudeE7"))
        lon = _degrees_from_e7(entry.get("longitudeE7"))
        yield time, lat, lon, entry.get("accuracy"), entry.get("velocity")
    elif isinstance(entry.get("position"), dict):
        signal = entry["position"]
        lat, lon = _lat_and_lon(signal.get("LatLng"))
        yield signal.get("timestamp"), lat, lon, signal.get("accuracyMeters"), signal.get("speedMetersPerSecond")
    elif isinstance(entry.get("timelinePath"), list):
        for point in entry["timelinePath"]:
            minutes = _nested(point, "durationMinutesOffsetFromStartTime")
            time = _nested(point, "time") or _minutes_after(entry.get("startTime"), minutes)
            yield _bare_fix(time, _nested(point, "point"))
    elif "visit" in entry:
        place = _nested(entry, "visit", "topCandidate", "placeLocation")
        yield _bare_fix(entry.get("startTime"), place)
        yield _bare_fix(entry.get("endTime"), place)
    elif "activity" in entry:
        yield _bare_fix(entry.get("startTime"), _nested(entry, "activity", "start"))
        yield _bare_fix(entry.get("endTime"), _nested(entry, "activity", "end"))


def _bare_fix(time: object, place: object) -> _FixValues:
    """A fix with no accuracy or speed."""
    lat, lon = _lat_and_lon(place)
    return time, lat, lon, None, None


def _nested(value: object, *keys: str) -> object:
    """The value under some keys, one within the other, or None if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _degrees_from_e7(value: object) -> object:
    """Degrees from ten-millionths of a degree."""
    if not isinstance(value, int | float):
        return _UNREADABLE if value else value
    if value >= 2**31:  # some exports write negative numbers as unsigned ones of 32 bits
        value -= 2**32
    return value / 1e7


def _lat_and_lon(place: object) -> tuple[object, object]:
    """A place is `geo:55.6,24.7` on iOS. On Android it is `{"latLng": "55.6°, 24.7°"}`, or just that text."""
    text = str(_nested(place, "latLng") or place)
    match = _LAT_AND_LON.fullmatch(text)
    return (match[1], match[2]) if match else (None, None)


def _minutes_after(start: object, minutes: object) -> str | None:
    try:
        time = datetime.fromisoformat(str(start)) + timedelta(minutes=float(str(minutes)))
    except (ValueError, OverflowError):
        return None
    return time.isoformat()
