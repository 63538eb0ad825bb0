"""KML: the points of tracks, and placemarks that have a time. A placemark's name and data are further columns."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from xml.etree.ElementTree import Element

import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers.chunks import ROWS_PER_CHUNK, Chunk
from tripmill.readers.columns import is_position, recognise
from tripmill.readers.layers import TypedTable, table_chunks
from tripmill.readers.sources import Role
from tripmill.readers.xml_files import elements, last_elements, tag_of
from tripmill.settings.input import ColumnName, InputSettings

_Point = dict[str, str | None]
"""A point's values by their headers."""

_POINTS_PER_CHUNK = ROWS_PER_CHUNK // 4  # each is a dictionary
_DATA_OF_GOOGLES_TIMELINE = {"Category", "Distance"}


def chunks(pieces: Iterable[bytes | str], subject: str, expected: Role, settings: InputSettings) -> Iterator[Chunk]:
    """The points that have a time. The others are notes and drawings."""
    points = _points(pieces, settings)
    first_line = 1
    while some_points := list(islice(points, _POINTS_PER_CHUNK)):
        headers = sorted(set().union(*some_points))
        cells = {header: pa.array([point.get(header) for point in some_points], pa.string()) for header in headers}
        until = cells.pop("until", None)
        table = TypedTable("kml", list(cells), [pa.record_batch(cells)], crs="EPSG:4326")
        for chunk in table_chunks(table, subject, expected, settings, first_line):
            yield chunk if until is None else chunk.with_cells({"until": until})
        first_line += len(some_points)
    if first_line == 1:
        raise InputError("none of its points has a time, as in a drawn route; export the recorded track with its times")


def _points(pieces: Iterable[bytes | str], settings: InputSettings) -> Iterator[_Point]:
    """A long track is taken out of its placemark bit by bit."""
    waiting_times: defaultdict[Element, deque[str | None]] = defaultdict(deque)
    for placemark, is_complete in elements(pieces, {"Placemark"}):
        if is_complete:
            parts = {tag_of(element.tag): element for element in placemark.iter()}
            if "Track" in parts:
                for track in placemark.iter(parts["Track"].tag):
                    yield from _track_points(track, waiting_times.pop(track, deque()), _data(placemark))
            if "coordinates" in parts:
                yield from _placemark_points(parts, _data(placemark), settings)
            continue
        for element in last_elements(placemark):
            tag = tag_of(element.tag)
            if tag == "MultiTrack":
                for track in element[:-1]:
                    yield from _track_points(track, waiting_times.pop(track, deque()), _data(placemark))
            elif tag == "Track":
                yield from _track_points(element[:-1], waiting_times[element], _data(placemark))
            if tag in ("MultiTrack", "Track", "SimpleArrayData"):
                del element[:-1]


def _track_points(track: Iterable[Element], times: deque[str | None], data: _Point) -> Iterator[_Point]:
    """A track lists all its times first, or each before its position. So a time waits for its position."""
    for element in track:
        tag = tag_of(element.tag)
        if tag == "when":
            times.append(element.text)
        elif tag == "coord":
            time = times.popleft() if times else None
            if coordinates := (element.text or "").replace(",", " ").split():  # a time may have no position
                yield data | _point(time, coordinates)


def _placemark_points(parts: dict[str, Element], data: _Point, settings: InputSettings) -> Iterator[_Point]:
    """A point at its time, or a line's two ends at the ends of its span. Google's Timeline gives a visit a span."""
    begin = parts["begin"].text if "begin" in parts else None
    end = parts["end"].text if "end" in parts else None
    stamp = parts["TimeStamp"][0].text if len(parts.get("TimeStamp", ())) else None
    positions = (parts["coordinates"].text or "").replace(", ", ",").split() or [""]
    first = positions[0].split(",")
    if "Point" in parts and begin and end and data.keys() >= _DATA_OF_GOOGLES_TIMELINE:
        yield data | _point(begin, first) | {"until": end}
        yield data | _point(end, first)
    elif "Point" in parts and (stamp or begin):
        yield data | _point(stamp or begin, first)
    elif "Point" in parts and _has_time(tuple(data), tuple(settings.names.items())):
        point = _point(None, first)
        del point["timestamp"]
        yield data | point
    elif "LineString" in parts and begin and end:
        yield data | _point(begin, first)
        yield data | _point(end, positions[-1].split(","))


def _data(placemark: Element) -> _Point:
    """A placemark's name and data, less any that repeat its position."""
    data: _Point = {"Name": None}
    for child in placemark:
        tag = tag_of(child.tag)
        if tag == "name":
            data["Name"] = child.text
        elif tag == "ExtendedData":
            named = [field for field in child.iter() if "name" in field.attrib and not _is_position(field.get("name"))]
            data |= {
                field.attrib["name"]: "".join(field[-1].itertext()) if len(field) else field.text for field in named
            }
    return data


@lru_cache(maxsize=1024)
def _is_position(header: str) -> bool:
    return is_position(header, {})


@lru_cache(maxsize=64)
def _has_time(headers: tuple[str, ...], names: tuple[tuple[ColumnName, str], ...]) -> bool:
    return not {"time", "date"}.isdisjoint(recognise(headers, dict(names)))


def _point(time: str | None, coordinates: list[str]) -> _Point:
    lon, lat, *_ = *coordinates, "?", "?"  # a missing coordinate is unreadable
    return {"timestamp": time, "lat": lat, "lon": lon}
