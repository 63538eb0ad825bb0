"""XML, read as a stream. GPX and TCX are declared here, and `kml` has its own file."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.chunks import Row
from tripmill.readers.layouts import Layout


class XmlTrack(NamedTuple):
    """A format in which each point is an element."""

    format: str
    signature: str
    """A pattern that the start of the file holds."""
    point: str
    columns: Mapping[str, str]
    """The attribute or inner element of a point that holds each column."""
    notes: tuple[str, ...] = ()
    """Elements that are notes and plans, and that count as points only in a file with no others."""

    @property
    def layout(self) -> Layout:
        """The layout of its rows."""
        return Layout(self.format, columns=tuple(self.columns))


_GPX_COLUMNS = {"lat": "lat", "lon": "lon", "time": "time", "satellites": "sat", "speed_mps": "speed", "valid": "fix"}
GPX = XmlTrack("gpx", r"[<:]gpx", "trkpt", _GPX_COLUMNS | {"hdop": "hdop", "accuracy_m": "accuracy"}, ("wpt", "rtept"))
_TRACKS = (
    # These apps write the error in metres where GPX has the dilution of precision.
    GPX._replace(signature=r"""creator=["'](?i:OsmAnd|Locus)""", columns=_GPX_COLUMNS | {"accuracy_m": "hdop"}),
    GPX,
    XmlTrack(
        "tcx",
        r"[<:]TrainingCenterDatabase",
        "Trackpoint",
        {"lat": "LatitudeDegrees", "lon": "LongitudeDegrees", "time": "Time", "speed_mps": "Speed"},
    ),
)


def track_of(head: str) -> XmlTrack | None:
    """The format whose files begin with this text."""
    return next((track for track in _TRACKS if re.search(track.signature, head)), None)


def rows(track: XmlTrack, pieces: Iterable[bytes | str]) -> Iterator[Row]:
    """The points that have a position. A sports watch also writes points with only a heart rate."""
    names = tuple(track.columns.values())
    position = {track.columns["lat"], track.columns["lon"]}
    point_count = 0
    notes: list[Row] = []
    for point, is_complete in elements(pieces, {track.point, *track.notes}):
        if not is_complete:
            continue
        texts: dict[str, str | None] = dict(point.attrib)
        for element in point.iter():
            texts.setdefault(tag_of(element.tag), element.text)  # a format's own elements come before extensions
        if position.isdisjoint(texts):
            continue
        if tag_of(point.tag) == track.point:
            point_count += 1
            yield point_count, *map(texts.get, names)
        elif not point_count:
            notes.append((len(notes) + 1, *map(texts.get, names)))
    if not point_count:
        yield from notes


def elements(pieces: Iterable[bytes | str], tags: Collection[str]) -> Iterator[tuple[Element, bool]]:
    """Each element that has one of the tags, and whether it is complete.

    The tree is built a piece at a time, and what is complete is then taken out of it, so that memory does not grow.
    An element that a piece leaves open is given as far as it goes, and is given again later.
    """
    builder = TreeBuilder()
    document = builder.start("document", {})
    parser = XMLParser(target=builder)
    for piece in pieces:
        with _explained_errors():
            parser.feed(piece)
        for parent in last_elements(document):
            if tag_of(parent.tag) in tags:
                yield parent, False
                break
            yield from _complete(parent[:-1], tags)
            del parent[:-1]
    with _explained_errors():
        parser.close()
    yield from _complete(document, tags)


def last_elements(element: Element) -> list[Element]:
    """An element, its last child, that one's last child, and so on. While a tree is built, only these can be open."""
    found = [element]
    while len(found[-1]):
        limits.check_depth(len(found))
        found.append(found[-1][-1])
    return found


def _complete(branches: Iterable[Element], tags: Collection[str]) -> Iterator[tuple[Element, bool]]:
    for branch in branches:
        if tag_of(branch.tag) in tags:
            yield branch, True
        else:
            yield from ((element, True) for element in branch.iter() if tag_of(element.tag) in tags)


@contextmanager
def _explained_errors() -> Iterator[None]:
    try:
        yield
    except ParseError as error:
        raise InputError(f"it is not well-formed XML ({error}); export it again") from None
    except (ValueError, LookupError):
        raise InputError("it declares an encoding that is not read in XML; export it as UTF-8") from None


@lru_cache(maxsize=1024)
def tag_of(name: str) -> str:
    """An element's tag without its namespace."""
    return name.rpartition("}")[2]
