"""GPX 1.0 and 1.1, read as a stream."""

from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.layouts import Layout, Row

GPX = Layout("gpx", columns=("lat", "lon", "time", "hdop", "satellites", "speed_mps", "accuracy_m", "valid"))


def rows(stream: IO[bytes]) -> Iterator[Row]:
    """The track points. Waypoints and routes are plans and notes, and count only in a file that has no track."""
    others: list[Row] = []
    tracked = 0
    for tag, point in _points(stream):
        inner = {_tag(element): element.text for element in reversed([*point.iter()])}  # extensions give way
        values = (point.get("lat"), point.get("lon"), *map(inner.get, ("time", "hdop", "sat", "speed", "accuracy")))
        valid = "no" if inner.get("fix") == "none" else None
        if tag == "trkpt":
            yield (tracked := tracked + 1), *values, valid
        elif not tracked:
            others.append((len(others) + 1, *values, valid))
    if not tracked:
        yield from others


def _points(stream: IO[bytes]) -> Iterator[tuple[str, Element]]:
    parents: list[Element] = []
    try:
        for event, element in iterparse(stream, ("start", "end")):
            if event == "start":
                parents.append(element)
                limits.check_depth(len(parents))
            elif (tag := _tag(parents.pop())) in ("trkpt", "wpt", "rtept") and parents:
                yield tag, element
                parents[-1].clear()  # which keeps memory level
    except ParseError as error:
        raise InputError(f"it is not well-formed XML ({error}); export it again") from None


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
