"""JSON, read as a stream: one of the `json_exports`, or else any list of objects as a table."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

import ijson
import numpy as np
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.chunks import ROWS_PER_CHUNK, Chunk, as_array, as_cells
from tripmill.readers.json_exports import Export, Points
from tripmill.readers.layers import TypedTable, table_chunks
from tripmill.readers.layouts import layout_of, no_header_error
from tripmill.readers.sources import Role
from tripmill.settings.input import InputSettings

Pieces = Callable[[], Iterable[bytes]]
"""Goes through a file in UTF-8, a piece at a time. It can be called again."""

_Columns = dict[str, list[Any]]

_ENTRIES_AT_A_TIME = 128  # if many more are alive at once, Python's garbage collector takes most of the time
_NO_BRACKET_OR_QUOTE = bytes(set(range(256)) - set(b'[]{}"'))


def export_entries(export: Export, head: bytes, pieces: Pieces) -> Iterator[Any]:
    """The entries of a known export, whose file begins with `head`."""
    if head.startswith(b"{") and any(re.search(rb'"%s"\s*:\s*\[' % key.encode(), head) for key in export.lists):
        return chain.from_iterable(_entries(pieces, f"{key}.item") for key in export.lists)
    return _entries(pieces, "item" if head.startswith(b"[") else "")


def recorder_entries(lines: Iterable[tuple[int, str]]) -> Iterator[Any]:
    """The entries of an OwnTracks Recorder's file, in which each line has a time, a topic and a message."""
    for _, line in lines:
        try:
            yield json.loads(line.split("\t", 2)[-1] or "{}")
        except (ValueError, RecursionError):
            yield {"_type": "location"}  # this becomes a record with no time


def export_chunks(export: Export, entries: Iterator[Any], subject: str, *, reads_subjects: bool) -> Iterator[Chunk]:
    """The points of some entries, numbered in order. A point that names no subject gets the file's."""
    layout = export.layout
    first_entries = list(islice(entries, 1))
    point_count = 0
    for columns in _gathered(chain(first_entries, entries), partial(_columns, export.points, layout.columns)):
        if "subject" in columns:
            columns["subject"] = [(reads_subjects and named) or subject for named in columns["subject"]]
        cells = {column: as_cells(as_array(values), column) for column, values in columns.items()}
        line = point_count + 1 + np.arange(len(cells["time"]))
        yield Chunk(layout, pa.table({"line": line} | cells), subject)
        point_count += len(line)
    if first_entries and not point_count:
        found = f"it looks like an export of {export.format}, but has no positions where those usually are"
        raise InputError(f"{found}; export the track as GPX or CSV, or remove the file")


def _gathered(entries: Iterator[Any], columns_of: Callable[[list[Any]], _Columns]) -> Iterator[_Columns]:
    """The columns of a few entries at a time, joined until they are long enough for a chunk."""
    gathered: _Columns = {}
    rows = 0
    while some_entries := list(islice(entries, _ENTRIES_AT_A_TIME)):
        for name, values in columns_of(some_entries).items():
            gathered.setdefault(name, []).extend(values)
            rows = len(gathered[name])
        if rows >= ROWS_PER_CHUNK:
            yield gathered
            gathered = {}
            rows = 0
    if rows:
        yield gathered


def _columns(kinds: Iterable[Points], names: Iterable[str], entries: list[Any]) -> _Columns:
    """The values of each column for all the points in some entries, in the order of the entries."""
    columns: _Columns = {name: [] for name in names}
    entry_of_point: list[int] = []
    for kind in kinds:
        places, points = _points(kind, entries)
        if not points:
            continue
        their_entries = list(map(entries.__getitem__, places))
        entry_of_point += places
        for column, values in columns.items():
            path = kind.paths.get(column)
            values += [None] * len(points) if path is None else _values_at(path, points, their_entries)
    if entry_of_point == sorted(entry_of_point):
        return columns
    order = np.argsort(entry_of_point, kind="stable").tolist()
    return {column: [values[place] for place in order] for column, values in columns.items()}


def _points(kind: Points, entries: list[Any]) -> tuple[list[int], list[Any]]:
    """The points of one kind, and the place of each one's entry."""
    found = _values_at(kind.at, entries, entries)
    if kind.only_where:
        path, wanted = kind.only_where
        stated = _values_at(path, entries, entries)
        found = [point if value in wanted else None for point, value in zip(found, stated, strict=True)]
    if not any(found):
        return [], []
    places = list(compress(range(len(found)), found))
    points = list(filter(None, found))
    if list not in map(type, points):
        return places, points
    lists = [point if type(point) is list else [point] for point in points]
    return np.repeat(places, list(map(len, lists))).tolist(), list(chain.from_iterable(lists))


def _values_at(path: str, points: list[Any], entries: list[Any]) -> list[Any]:
    """The value that a path leads to from each point, or None."""
    first, has_others, others = path.partition("|")
    values = entries if first.startswith("/") else points
    for key in filter(None, first.removeprefix("/").split(".")):
        values = _inner_values(values, key)
        if not any(values) and values.count(None) == len(values):  # there is no need to go deeper
            break
    if has_others and None in values:
        other_values = _values_at(others, points, entries)
        if values.count(None) == len(values):
            return other_values
        return [other if value is None else value for value, other in zip(values, other_values, strict=True)]
    return values


def _inner_values(values: list[Any], key: str) -> list[Any]:
    if key.isdigit():
        place = int(key)
        return [value[place] if type(value) is list and len(value) > place else None for value in values]
    try:
        return list(map(dict.get, values, repeat(key)))  # this is twice as fast, where all of them are objects
    except TypeError:
        return [value.get(key) if type(value) is dict else None for value in values]


def table_of_objects(
    head: bytes, pieces: Pieces, subject: str, expected: Role, settings: InputSettings
) -> Iterator[Chunk]:
    """The first list of objects whose keys are the headers of fixes or of a diary."""
    candidates = _paths_by_header(head)
    for prefix, paths in candidates.items():
        if layout := layout_of("json", list(paths), expected, settings):
            batches = _batches(_entries(pieces, prefix), paths)
            yield from table_chunks(TypedTable("json", list(paths), batches), subject, expected, settings)
            read = [paths[header] for header, column in zip(paths, layout.columns, strict=True) if column]
            _refuse_other_lists(pieces, prefix, read)
            return
    for _ in _entries(pieces, "no such key"):  # JSON that is not valid is refused for that
        pass
    error = no_header_error([list(paths) for paths in candidates.values()], expected, settings, is_text=False)
    if error.columns_found:
        raise error
    advice = "export the track as GPX or CSV, or if it is a list of objects, name their keys in input.names"
    raise InputError(f"it seems to be JSON of a kind that is not known; {advice}")


def _refuse_other_lists(pieces: Pieces, prefix: str, paths: list[str]) -> None:
    """A second list whose objects have the same paths, such as another person's, must not go unread in silence."""
    if prefix in ("", "item"):
        return
    present = set(map(itemgetter(0), ijson.parse(_as_file(pieces), multiple_values=True)))
    for other in sorted(present - {prefix}):
        if other.endswith(".item") and all(f"{other}.{path}" in present for path in paths if not path[-1].isdigit()):
            raise InputError("it has several lists of records; save each as a file, or join them and add a key subject")


def _batches(entries: Iterator[Any], paths: Mapping[str, str]) -> Iterator[pa.RecordBatch]:
    def columns_of(some: list[Any]) -> _Columns:
        return {header: _values_at(path, some, some) for header, path in paths.items()}

    for columns in _gathered(entries, columns_of):
        yield pa.record_batch({header: as_array(values) for header, values in columns.items()})


def _paths_by_header(head: bytes) -> dict[str, dict[str, str]]:
    """For each ijson prefix at which the start of a file has entries, the path to each of their values.

    A value's header is its key, unless a value that lies less deep has that key too.
    """
    events = []
    with suppress(ijson.JSONError):  # the head may end anywhere
        for prefix, event, _ in ijson.parse(b"".join(_checked_for_depth([head])), multiple_values=True):
            events.append((prefix, event))
    events = list(dict.fromkeys(events))
    leaves = [prefix for prefix, event in events if event in ("string", "number", "boolean", "null")]
    candidates = {}
    for prefix in [prefix for prefix, event in events if event == "end_map" and prefix.split(".")[-1] in ("", "item")]:
        paths = [
            leaf.removeprefix(prefix).lstrip(".") for leaf in leaves if not prefix or leaf.startswith(prefix + ".")
        ]
        by_header: dict[str, str] = {}
        for path in sorted((path for path in paths if "item" not in path.split(".")), key=lambda path: path.count(".")):
            key = path.rpartition(".")[2]
            by_header.setdefault(path if key in by_header else key, path)
        if "geometry.coordinates.item" in paths:  # the entries are GeoJSON's features
            by_header |= {"lon": "geometry.coordinates.0", "lat": "geometry.coordinates.1"}
        candidates[prefix] = by_header
    return candidates


def _entries(pieces: Pieces, prefix: str) -> Iterator[Any]:
    """The values at one of ijson's prefixes. The file may hold several documents, as it does with one to a line."""
    try:
        yield from ijson.items(_as_file(pieces), prefix, use_float=True, multiple_values=True)
    except ijson.JSONError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"it is not valid JSON ({cause}); export it again") from None


def _as_file(pieces: Pieces) -> SimpleNamespace:
    checked = _checked_for_depth(pieces())
    return SimpleNamespace(read=lambda size: next(checked, b"") if size else b"")


def _checked_for_depth(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The pieces, up to one that is nested too deep. ijson's memory grows with the square of the depth."""
    depth = 0
    open_quote = b""
    for piece in pieces:
        unescaped = piece.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in piece else piece
        marks = (open_quote + unescaped.translate(None, _NO_BRACKET_OR_QUOTE)).replace(b'""', b"").split(b'"')
        open_quote = b"" if len(marks) % 2 else b'"'
        brackets = np.frombuffer(b"".join(marks[::2]), np.uint8)
        steps = np.where((brackets == ord("[")) | (brackets == ord("{")), 1, -1)
        limits.check_depth(depth + int(steps.cumsum().max(initial=0)))
        depth += int(steps.sum())
        yield piece
