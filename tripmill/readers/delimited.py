"""Delimited text: finding the header, and cutting what follows it into pieces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import IO

from tripmill.readers import limits
from tripmill.readers.layouts import Layout, NoHeader, Piece, layout_of, unrecognised, with_id_settled
from tripmill.readers.sources import Role
from tripmill.settings.input import InputSettings

SEPARATORS = ",;\t| "
BLOCK_CHARACTERS = 1 << 22
_HEAD_CHARACTERS = 1 << 16
_LIKE_A_RECORD = re.compile(r"\d:\d\d|\d{6}|\d[.,]\d{3}")
_DIGIT = re.compile(r"\d")

_GEOLIFE = Layout("geolife", columns=("lat", "lon", "", "", "", "date", "time"))
_GEOLIFE_PREAMBLE_LINES = 6
_GEOLIFE_LABELS = ("Start Time", "End Time", "Transportation Mode")


def decoded(stream: IO[bytes], encoding: str) -> IO[str]:
    """Bytes as text with one kind of line end. What is not in the encoding becomes U+FFFD."""
    return io.TextIOWrapper(stream, encoding, errors="replace")


def blocks(text: IO[str]) -> Iterator[str]:
    """Runs of whole lines, without the byte-order mark and the NULs with which loggers pad their values."""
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
        self._layouts: dict[tuple[str, Role], Layout | None] = {}
        self._unheaded = layout_of("delimited", settings.columns, "gps", settings) or layout_of(
            "delimited", settings.columns, "diary", settings
        )

    def pieces(self, text: IO[str], subject: str, expected: Role, *, line: int = 1) -> Iterator[Piece]:
        """The lines below the header. `line` is the number of the first."""
        later = blocks(text)
        first = next(later, "")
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
        for block in chain([first], later):
            body = block.encode()
            yield Piece(layout, body, subject, line, lines := body.count(b"\n"))
            line += lines

    def _layout(self, head: list[str], expected: Role) -> tuple[Layout, int]:
        """The layout, and how many lines stand above the records."""
        if head and head[0].startswith("Geolife trajectory"):
            return _GEOLIFE, _GEOLIFE_PREAMBLE_LINES
        for number, line in enumerate(head):
            if self._unheaded and _LIKE_A_RECORD.search(line) and (layout := self._without_header(line)):
                return layout, next(above for above, line in enumerate(head) if _DIGIT.search(line))
            if (line, expected) not in self._layouts:
                self._layouts[line, expected] = self._under_header(line, expected)
            if layout := self._layouts[line, expected]:
                return layout, number + 1
        if self._settings.columns and not self._unheaded:
            raise NoHeader("input.columns (--columns) has to name time, lat and lon, or started_at and finished_at")
        if self._unheaded:
            raise NoHeader(f"it has no header, and no record of the {len(self._unheaded.columns)} input.columns")
        raise unrecognised((split(line, mark) for line in head for mark in SEPARATORS), expected, self._settings)

    def _under_header(self, line: str, expected: Role) -> Layout | None:
        for separator in SEPARATORS:
            if separator in line and (
                layout := layout_of("delimited", split(line, separator), expected, self._settings)
            ):
                if layout.headers == _GEOLIFE_LABELS and separator == "\t":
                    layout = replace(layout, format="geolife", timezone="UTC")
                return replace(layout, separator=separator)
        return None

    def _without_header(self, line: str) -> Layout | None:
        assert self._unheaded
        for separator in "\t;|, ":  # a comma may be a decimal mark, and a space part of a time
            if separator in line and len(split(line, separator)) >= len(self._unheaded.columns):
                return replace(self._unheaded, separator=separator, headers=())
        return None


def _fitted(layout: Layout, records: list[str]) -> Layout:
    """The layout with as many columns as most of the first records have, if those beyond the header are empty."""
    rows = [split(record, layout.separator) for record in records[:5] if record.strip()]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(layout.columns)
    unnamed = layout.headers and any(any(row[len(layout.columns) :]) for row in rows)
    if width == len(layout.columns) or unnamed or any(layout.columns[width:]) or any(layout.headers[width:]):
        return layout
    return replace(layout, columns=(layout.columns + ("",) * width)[:width])
