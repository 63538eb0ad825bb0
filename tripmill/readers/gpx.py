"""GPX 1.0 and 1.1, read as a stream."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.chunks import Row
from tripmill.readers.layouts import Layout

SIGNATURE = re.compile(rb"[<:]gpx")

_COLUMN_OF_ELEMENT = {
    "time": "time",
    "hdop": "hdop",
    "sat": "satellites",
    "speed": "speed_mps",
    "accuracy": "accuracy_m",
}
LAYOUT = Layout("gpx", columns=("lat", "lon", *_COLUMN_OF_ELEMENT.values(), "valid"))


def rows(stream: IO[bytes]) -> Iterator[Row]:
    """The track points. Waypoints and routes are notes and plans, so they count only in a file that has no track."""
    track_points = 0
    other_points: list[Row] = []
    for tag, point in _points(stream):
        if tag == "trkpt":
            track_points += 1
            yield _row(track_points, point)
        elif not track_points:
            other_points.append(_row(len(other_points) + 1, point))
    if not track_points:
        yield from other_points


def _row(number: int, point: Element) -> Row:
    texts: dict[str, str | None] = {}
    for element in point.iter():
        texts.setdefault(_tag(element), element.text)  # GPX's own elements come before extensions of the same name
    valid = "no" if texts.get("fix") == "none" else None
    return number, point.get("lat"), point.get("lon"), *map(texts.get, _COLUMN_OF_ELEMENT), valid


def _points(stream: IO[bytes]) -> Iterator[tuple[str, Element]]:
    """Each point with its tag. A point is freed once it has been handed over, so that memory does not grow."""
    open_elements: list[Element] = []
    try:
        for event, element in iterparse(stream, ("start", "end")):
            if event == "start":
                open_elements.append(element)
                limits.check_depth(len(open_elements))
                continue
            open_elements.pop()
            tag = _tag(element)
            if tag in ("trkpt", "wpt", "rtept") and open_elements:
                yield tag, element
                open_elements[-1].clear()
    except ParseError as error:
        raise InputError(f"it is not well-formed XML ({error}); export it again") from None


def _tag(element: Element) -> str:
    """An element's tag without its namespace."""
    return element.tag.rpartition("}")[2]
