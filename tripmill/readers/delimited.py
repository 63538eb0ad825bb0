"""Delimited text: finding the header, and cutting the lines of records into chunks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import IO

import numpy as np

from tripmill.readers import limits
from tripmill.readers.chunks import Chunk
from tripmill.readers.columns import POSITION_COLUMNS, span_of
from tripmill.readers.layouts import Layout, NoHeader, layout_of, no_header_error
from tripmill.readers.sources import Role
from tripmill.readers.subjects import with_id_resolved
from tripmill.settings.input import InputSettings

SEPARATORS = "\t;|,"
"""The separators other than a space, in the order in which they are tried. A comma may be a decimal mark."""

BLOCK_CHARACTERS = 1 << 22
_HEAD_CHARACTERS = 1 << 16
_WIDTH_SAMPLE_LINES = 5
_CLOCK_EPOCH_OR_COORDINATE = re.compile(r"(?<![+-])(?<![+-]\d)\d:\d\d|\d{6}|\d[.,]\d{3}")  # +05:30 is no clock
_DIGIT = re.compile(r"\d")

_GEOLIFE_TRACK = Layout("geolife", columns=("lat", "lon", "", "", "", "date", "time"))
_GEOLIFE_PREAMBLE_LINES = 6
_GEOLIFE_DIARY_HEADERS = ("Start Time", "End Time", "Transportation Mode")


def blocks(stream: IO[bytes], encoding: str) -> Iterator[str]:
    """The text of a stream, in blocks of whole lines that end outside any quoted value.

    Byte-order marks are removed, and so are the NULs with which loggers pad their values. Bytes that are not
    in the encoding become U+FFFD, so that one damaged record does not cost the whole file.
    """
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        while block := text.read(BLOCK_CHARACTERS):
            if len(block) == BLOCK_CHARACTERS:
                block += _rest_of_line(text)
                block += _rest_of_quoted_value(block, text)
            for unwanted in ("\0", "\ufeff"):
                if unwanted in block:  # looking is much quicker than replacing
                    block = block.replace(unwanted, "")
            limits.check_lines(block)
            yield block if block.endswith("\n") else block + "\n"


def _rest_of_line(text: IO[str]) -> str:
    return text.readline(2 * limits.LINE_CHARACTERS)


def _rest_of_quoted_value(block: str, text: IO[str]) -> str:
    """The further lines that it takes to close a quote which the block leaves open."""
    if '"' not in block:  # this is much quicker than counting
        return ""
    quotes = block.count('"')
    lines: list[str] = []
    while quotes % 2 and len(lines) < limits.QUOTED_LINES:
        lines.append(_rest_of_line(text))
        quotes += lines[-1].count('"')
    return "".join(lines)


def split(line: str, separator: str) -> list[str]:
    """The values of one line. With a space as the separator, any run of white space separates them."""
    if separator == " ":
        return line.split()
    if len(line) > csv.field_size_limit():
        return line.split(separator)
    (values,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [value.strip() for value in values]


def head_lines(text: str) -> list[str]:
    """The first whole lines of a text, among which its header must be."""
    *lines, _rest = text[:_HEAD_CHARACTERS].split("\n", limits.HEADER_LINES)
    return lines


def looks_like_record(line: str, layout: Layout) -> bool:
    """Whether a line has the width of a layout, and digits wherever the layout has a time or a coordinate."""
    if not _CLOCK_EPOCH_OR_COORDINATE.search(line):
        return False
    values = split(line, layout.separator)
    if len(values) != len(layout.columns):
        return False
    numeric = {layout.time_column, *POSITION_COLUMNS} if layout.role == "gps" else set(span_of(layout.columns) or ())
    return all(_DIGIT.search(value) for value, column in zip(values, layout.columns, strict=True) if column in numeric)


class DelimitedReader:
    """Reads tables from text. It remembers each header's layout, so that many files with one header cost little."""

    def __init__(self, settings: InputSettings) -> None:
        self._settings = settings
        self._cached_header_layout = lru_cache(maxsize=1024)(self._header_layout)
        as_fixes = layout_of("delimited", settings.columns, "gps", settings)
        self._headerless_layout = as_fixes or layout_of("delimited", settings.columns, "diary", settings)

    def chunks(self, text: Iterator[str], subject: str, expected: Role, *, first_line: int = 1) -> Iterator[Chunk]:
        """A chunk for each of the `blocks` of a table, less its titles and header."""
        first_block = next(text, "")
        if not first_block or first_block.isspace():
            if self._headerless_layout:  # where files have no header, an empty one just has no records
                return
            raise NoHeader("it is empty; export it again, or remove it")
        head = head_lines(first_block)
        layout, lines_above = self._find_layout(head, expected)
        layout = _with_usual_width(layout, head[lines_above:])
        characters_above = sum(len(line) + 1 for line in head[:lines_above])
        first_block = first_block[characters_above:]
        if "id" in layout.columns:
            rows = (split(line.rstrip("\n"), layout.separator) for line in io.StringIO(first_block))
            layout = with_id_resolved(layout, rows)

        first_line += lines_above
        for block in chain([first_block], text):
            body = block.encode()
            line_count = _count_lines(body)
            yield Chunk(layout, body, subject, first_line, line_count)
            first_line += line_count

    def _find_layout(self, head: list[str], expected: Role) -> tuple[Layout, int]:
        """The layout of a table with these first lines, and how many of them stand above its records."""
        if head and head[0].startswith("Geolife trajectory"):
            return _GEOLIFE_TRACK, _GEOLIFE_PREAMBLE_LINES
        if head and (layout := self._record_layout(head[0], SEPARATORS)):
            return layout, 0
        candidates = {place: line for place, line in enumerate(head) if not _CLOCK_EPOCH_OR_COORDINATE.search(line)}
        for separators in (SEPARATORS, " "):  # a space is tried last, since every title has some
            for place, line in candidates.items():
                if layout := self._cached_header_layout(line, separators, expected):
                    return layout, _lines_above_records(head, place, layout)
            for line in head:
                if layout := self._record_layout(line, separators):
                    has_digits = [bool(_DIGIT.search(line)) for line in head]
                    return layout, has_digits.index(True)
        raise self._no_header_error(candidates.values(), expected)

    def _header_layout(self, line: str, separators: str, expected: Role) -> Layout | None:
        """The layout that a line gives, if it is a header with one of these separators."""
        for separator in separators:
            if separator not in line:
                continue
            layout = layout_of("delimited", split(line, separator), expected, self._settings)
            if layout is None:
                continue
            if layout.headers == _GEOLIFE_DIARY_HEADERS and separator == "\t":
                layout = replace(layout, format="geolife").with_timezone("UTC")
            return replace(layout, separator=separator)
        return None

    def _record_layout(self, line: str, separators: str) -> Layout | None:
        """The layout of `input.columns`, if the line can be a record of those with one of these separators."""
        layout = self._headerless_layout
        if layout is None or not _CLOCK_EPOCH_OR_COORDINATE.search(line):
            return None
        for separator in separators:
            if separator not in line:
                continue
            values = split(line, separator)
            with_digits = [value for value in values if _DIGIT.search(value)]
            if len(values) >= len(layout.columns) and len(with_digits) >= 2:
                return replace(layout, separator=separator, headers=(), unread_headers=())
        return None

    def _no_header_error(self, lines: Iterable[str], expected: Role) -> NoHeader:
        if self._headerless_layout:
            width = len(self._headerless_layout.columns)
            return NoHeader(f"it has no header, and no record of the {width} input.columns; list its own columns there")
        if self._settings.columns:
            return NoHeader("input.columns has to name time, lat and lon, or started_at and finished_at")
        candidates = (split(line, separator) for line in lines for separator in SEPARATORS + " ")
        return no_header_error(candidates, expected, self._settings, is_text=True)


def _count_lines(text: bytes) -> int:
    """NumPy counts them several times as fast as `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _lines_above_records(head: list[str], header_place: int, layout: Layout) -> int:
    """Records follow the header, unless the lines were sorted or joined so that some stand above it."""
    for place, line in enumerate(head[:header_place]):
        if looks_like_record(line, layout):
            return place
    return header_place + 1


def _with_usual_width(layout: Layout, lines: list[str]) -> Layout:
    """The layout with as many columns as most of the first records have, if that adds or drops only empty ones.

    Many programs end each record with a separator but not the header, or the other way round.
    """
    rows = [split(line, layout.separator) for line in lines[:_WIDTH_SAMPLE_LINES] if line.strip()]
    if not rows:
        return layout
    [(width, _)] = Counter(map(len, rows)).most_common(1)
    if width == len(layout.columns):
        return layout
    has_values_past_header = bool(layout.headers) and any(any(row[len(layout.columns) :]) for row in rows)
    would_drop_a_column = any(layout.columns[width:]) or any(layout.headers[width:])
    if has_values_past_header or would_drop_a_column:
        return layout
    padded = layout.columns + ("",) * width
    return replace(layout, columns=padded[:width])
