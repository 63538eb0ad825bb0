"""What each format hands over: pieces of a file, and the layout that says how to read them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers.columns import USUAL_NAMES, clock_of, key, lacking, recognise, role_of, says_utc
from tripmill.readers.problems import PROBLEMS
from tripmill.readers.sources import Role, Source
from tripmill.settings.input import DateOrder, InputSettings

ROWS_PER_PIECE = 65_536
_TELLING_ROWS = 50  # this many rising ids at different times are row numbers
_TAKEOUT_FOLDERS = ("takeout", "locationhistory", "locationhistorytimeline", "timeline")


@dataclass(frozen=True)
class Layout:
    """How to read some records. Files of equal layout are parsed together."""

    format: str
    role: Role = "gps"
    columns: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    separator: str = ","
    timezone: str | None = "UTC"
    date_order: DateOrder | None = None
    crs: str | None = None
    from_settings: frozenset[str] = frozenset()

    @property
    def clock(self) -> str:
        """The column with the first of a record's times."""
        return clock_of(self.columns, self.role)


class Piece(NamedTuple):
    """Some records of one file: `lines` of text from `first_line` on, or a table of cells with their `line`."""

    layout: Layout
    body: bytes | pa.Table
    subject: str
    first_line: int = 1
    lines: int = 0

    @property
    def size(self) -> int:
        """Its bytes."""
        return len(self.body) if isinstance(self.body, bytes) else int(self.body.nbytes)

    @property
    def schema(self) -> pa.Schema | None:
        """The types of its cells, unless it is text."""
        return None if isinstance(self.body, bytes) else self.body.schema

    def head(self, rows: int) -> "Piece":
        """The first few records."""
        if not isinstance(self.body, bytes):
            return self._replace(body=self.body[:rows])
        lines = self.body.split(b"\n", rows)[:-1]
        return self._replace(body=b"".join(line + b"\n" for line in lines), lines=len(lines))


Row = tuple[object, ...]
"""A record's place in its file, and then its values in the order of a layout's columns."""


class NoHeader(InputError):
    """A table has no whole header, though it may have some of the columns."""

    def __init__(self, message: str, columns_found: int = 0) -> None:
        super().__init__(message)
        self.columns_found = columns_found


def pieces_of(layout: Layout, rows: Iterator[Row], subject: str) -> Iterator[Piece]:
    """Pieces from a format that is read a record at a time."""
    kinds = {column: pa.bool_() if column in PROBLEMS else pa.string() for column in layout.columns}
    schema = pa.schema({"line": pa.int64()} | kinds)
    while some := list(islice(rows, ROWS_PER_PIECE)):
        yield Piece(layout, pa.table(list(zip(*some, strict=True)), schema=schema), subject)


class _Logger(NamedTuple):
    """A logger whose header is known, and with it what its values leave unsaid."""

    format: str
    headers: set[str]
    speed: str
    keeps_utc: bool = True
    date_order: DateOrder | None = "year_first"


_LOGGERS = (
    _Logger("columbus", {"index", "tag", "date", "time", "latitudens", "longitudeew"}, "speed_kmh"),
    _Logger("mtk", {"index", "rcr", "date", "time", "valid"}, "speed_kmh"),
    _Logger("gpslogger", {"time", "provider", "geoidheight", "dgpsid"}, "speed_mps", False, None),
)


def layout_of(format: str, headers: Sequence[str], expected: Role, settings: InputSettings) -> Layout | None:
    """The layout of a table with these headers, unless they are neither those of fixes nor of a diary."""
    columns = recognise(headers, settings.names)
    if not (role := role_of(columns, expected)) or (role != expected and "confidence" in headers):  # exported legs
        return None
    for column in set(columns) - {""}:
        if len(rivals := [header for header, own in zip(headers, columns, strict=True) if own == column]) > 1:
            raise InputError(f"the columns {' and '.join(rivals)} could each be {column}; choose one in input.names")
    in_utc = says_utc(headers[columns.index(clock_of(columns, role))])
    timezone = "UTC" if in_utc else settings.timezone
    applying = frozenset({"date_order", "crs"} if in_utc else {"timezone", "date_order", "crs"})
    layout = Layout(format, role, columns, tuple(headers), ",", timezone, settings.date_order, settings.crs, applying)
    return layout if "time" in settings.names else _as_logged(layout)


def _as_logged(layout: Layout) -> Layout:
    keys = [key(header) for header in layout.headers]
    for logger in _LOGGERS:
        if logger.headers <= set(keys):
            columns = tuple(
                c or (logger.speed if k == "speed" else "") for k, c in zip(keys, layout.columns, strict=True)
            )
            timezone = "UTC" if logger.keeps_utc else layout.timezone
            order = logger.date_order or layout.date_order
            layout = replace(layout, from_settings=frozenset() if logger.keeps_utc else layout.from_settings - {"crs"})
            return replace(layout, format=logger.format, columns=columns, timezone=timezone, date_order=order, crs=None)
    return layout


def unrecognised(candidates: Iterable[Sequence[str]], expected: Role, settings: InputSettings) -> NoHeader:
    """The error for a table in which none of the `candidates` is a whole header."""
    found = max((set(recognise(headers, settings.names)) - {""} for headers in candidates), key=len, default=set())
    if role_of(found, "diary") == "diary":
        return NoHeader(
            "it has start and end times, not fixes; if it is a diary, list it under input.diary", len(found)
        )
    missing = lacking(found, expected)
    advice = f'name yours in input.names, as in {{ {missing[0]} = "My header" }}'
    if not found:
        advice += "; if it has no header, set input.columns (--columns); if it is not UTF-8, set input.encoding"
    usual = ", ".join(USUAL_NAMES[missing[0]].split()[:3])
    return NoHeader(
        f"it has no column for {' or '.join(missing)} under a usual name ({usual}...); {advice}", len(found)
    )


def with_id_settled(layout: Layout, rows: Iterable[Sequence[str]]) -> Layout:
    """A column named just `id` names the subjects, unless it numbers the rows. `rows` are the file's first."""
    place, clock = layout.columns.index("id"), layout.columns.index(layout.clock)
    records = ((row[place], row[clock]) for row in rows if len(row) > max(place, clock) and row[place])
    meaning = "" if _numbers_rows(records) else "subject"
    return replace(layout, columns=(*layout.columns[:place], meaning, *layout.columns[place + 1 :]))


def _numbers_rows(records: Iterator[tuple[str, str]]) -> bool:
    """Whether ids rise while time passes, or are absent. Those of subjects repeat sooner or later."""
    first = list(islice(records, _TELLING_ROWS))
    ids = [id_ for id_, _ in first]
    rising = all(map(str.isdecimal, ids)) and all(float(one) < float(other) for one, other in pairwise(ids))
    if not first or (rising and len({time for _, time in first}) > (len(first) + 1) // 2):
        return True
    seen = set(ids)
    if len(seen) == _TELLING_ROWS and not any(id_ in seen for id_, _ in records):
        raise InputError('its column id never repeats; set input.names to { subject = "id" } or { subject = "-" }')
    return False


def subject_by_name(source: Source, settings: InputSettings) -> str:
    """The subject of a file that has no column for it."""
    *folders, name = source.name.split("/")
    if name.lower().endswith(".plt") and folders[-1:] == ["Trajectory"] and len(folders) > 1:  # GeoLife
        return folders[-2].removesuffix(".zip")
    for folder in folders:  # a Parquet data set, as in subject=007/part-0.parquet
        if "=" in folder and recognise([folder.partition("=")[0]], settings.names) == ("subject",):
            return folder.partition("=")[2]
    if settings.subject_from == "folder" or name == "labels.txt":
        own = [folder.removesuffix(".zip") for folder in folders if key(folder) not in _TAKEOUT_FOLDERS]
        if own:
            return own[-1]
    stem, _, extension = source.file_name.rpartition(".")
    return stem if stem and not extension.isdigit() else source.file_name
