"""Delimited text: finding the header, and cutting what follows it into pieces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import IO

from tripmill.readers import limits
from tripmill.readers.layouts import Layout, NoHeader, Piece, layout_of, unrecognised, with_id_settled
from tripmill.readers.sources import Role
from tripmill.settings.input import InputSettings

MARKS = "\t;|,"  # a comma comes last, since it may be a decimal mark
BLOCK_CHARACTERS = 1 << 22
_HEAD_CHARACTERS = 1 << 16
_LIKE_A_RECORD = re.compile(r"\d:\d\d|\d{6}|\d[.,]\d{3}")
_DIGIT = re.compile(r"\d")

_GEOLIFE = Layout("geolife", columns=("lat", "lon", "", "", "", "date", "time"))
_GEOLIFE_PREAMBLE_LINES = 6
_GEOLIFE_LABELS = ("Start Time", "End Time", "Transportation Mode")


def blocks(stream: IO[bytes], encoding: str) -> Iterator[str]:
    """Runs of whole lines, without byte-order marks or the NULs with which loggers pad their values.

    What is not in the encoding becomes U+FFFD, so that one damaged record does not cost the whole file.
    """
    with io.TextIOWrapper(stream, encoding, errors="replace") as text:
        while block := text.read(BLOCK_CHARACTERS):
            if len(block) == BLOCK_CHARACTERS:
                block += text.readline(2 * limits.LINE_CHARACTERS)
                block += "".join(_rest_of_quoted_value(block, text))
            block = block.replace("\0", "").replace("\ufeff", "")
            limits.check_lines(block)
            yield block if block.endswith("\n") else block + "\n"


def _rest_of_quoted_value(block: str, text: IO[str]) -> Iterator[str]:
    quotes = block.count('"') if '"' in block else 0
    for _ in range(limits.QUOTED_LINES):
        if quotes % 2 == 0:
            return
        yield (line := text.readline(2 * limits.LINE_CHARACTERS))
        quotes += line.count('"')


def split(line: str, separator: str) -> list[str]:
    """The values of one line."""
    if separator == " " or len(line) > csv.field_size_limit():
        return line.split(None if separator == " " else separator)
    return [value.strip() for value in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


class Delimited:
    """Reads tables from text. It remembers each header, so that a thousand files like the first cost little."""

    def __init__(self, settings: InputSettings) -> None:
        self._settings = settings
        self._as_header = lru_cache(maxsize=1024)(self._read_header)
        self._unheaded = layout_of("delimited", settings.columns, "gps", settings) or layout_of(
            "delimited", settings.columns, "diary", settings
        )

    def pieces(self, text: Iterator[str], subject: str, expected: Role, *, line: int = 1) -> Iterator[Piece]:
        """The lines below the header in some `blocks`. `line` is the number of the first."""
        first = next(text, "")
        if not first or first.isspace():
            if self._unheaded:  # as good as a header with no rows
                return
            raise NoHeader("it is empty; export it again, or remove it")
        head = first[:_HEAD_CHARACTERS].split("\n", limits.HEADER_LINES)[:-1]
        layout, above = self._layout(head, expected)
        first = first[sum(map(len, head[:above])) + above :]
        layout = _fitted(layout, head[above:])
        if "id" in layout.columns:
            layout = with_id_settled(layout, (split(row.rstrip("\n"), layout.separator) for row in io.StringIO(first)))
        line += above
        for block in chain([first], text):
            body = block.encode()
            yield Piece(layout, body, subject, line, lines := body.count(b"\n"))
            line += lines

    def _layout(self, head: list[str], expected: Role) -> tuple[Layout, int]:
        """The layout, and how many lines stand above the records."""
        if head and head[0].startswith("Geolife trajectory"):
            return _GEOLIFE, _GEOLIFE_PREAMBLE_LINES
        if self._unheaded and head and (layout := self._as_record(head[0], MARKS)):
            return layout, 0
        words = {number: line for number, line in enumerate(head) if not _LIKE_A_RECORD.search(line)}
        for separators in (MARKS, " "):  # spaces come last, since any title has them
            for number, line in words.items():
                if layout := self._as_header(line, separators, expected):
                    return layout, number + 1
            for line in head if self._unheaded else ():
                if layout := self._as_record(line, separators):
                    return layout, next(above for above, line in enumerate(head) if _DIGIT.search(line))
        raise self._no_header(words.values(), expected)

    def _read_header(self, line: str, separators: str, expected: Role) -> Layout | None:
        for separator in filter(line.__contains__, separators):
            if layout := layout_of("delimited", split(line, separator), expected, self._settings):
                if layout.headers == _GEOLIFE_LABELS and separator == "\t":
                    layout = replace(
                        layout, format="geolife", timezone="UTC", from_settings=layout.from_settings - {"timezone"}
                    )
                return replace(layout, separator=separator)
        return None

    def _as_record(self, line: str, separators: str) -> Layout | None:
        """The layout of `input.columns`, if the line can be a record of those."""
        assert self._unheaded
        for separator in filter(line.__contains__, separators if _LIKE_A_RECORD.search(line) else ""):
            values = split(line, separator)
            if len(values) >= len(self._unheaded.columns) and sum(map(bool, map(_DIGIT.search, values))) >= 2:
                return replace(self._unheaded, separator=separator, headers=())
        return None

    def _no_header(self, lines: Iterable[str], expected: Role) -> NoHeader:
        if self._unheaded:
            return NoHeader(f"it has no header, and no record of the {len(self._unheaded.columns)} input.columns")
        if self._settings.columns:
            return NoHeader("input.columns (--columns) has to name time, lat and lon, or started_at and finished_at")
        return unrecognised((split(line, mark) for line in lines for mark in MARKS + " "), expected, self._settings)


def _fitted(layout: Layout, records: list[str]) -> Layout:
    """The layout with as many columns as most of the first records have, if those beyond the header are empty."""
    rows = [split(record, layout.separator) for record in records[:5] if record.strip()]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(layout.columns)
    unnamed = layout.headers and any(any(row[len(layout.columns) :]) for row in rows)
    if width == len(layout.columns) or unnamed or any(layout.columns[width:]) or any(layout.headers[width:]):
        return layout
    return replace(layout, columns=(layout.columns + ("",) * width)[:width])
