"""Layouts, which say how to read a file's cells, and finding the layout of a table from its header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tripmill.errors import InputError
from tripmill.readers.columns import (
    USUAL_NAMES,
    comparable,
    first_time_column,
    missing_columns,
    recognise,
    role_of,
    says_utc,
)
from tripmill.readers.sources import Role
from tripmill.settings.input import DateOrder, InputSettings


@dataclass(frozen=True)
class Layout:
    """How to read some records. Small files of equal layout are parsed together."""

    format: str
    role: Role = "gps"
    columns: tuple[str, ...] = ()
    """What each of a record's values stands for, or "" if it is not read."""
    headers: tuple[str, ...] = ()
    separator: str = ","
    timezone: str | None = "UTC"
    date_order: DateOrder | None = None
    crs: str | None = None
    from_settings: frozenset[str] = frozenset()
    """Those of `timezone`, `date_order` and `crs` that the settings decide, and not the format or the file."""

    @property
    def time_column(self) -> str:
        """The column with a fix's time, or with the start of a diary's row."""
        return first_time_column(self.columns, self.role)

    def with_timezone(self, timezone: str) -> "Layout":
        """The layout of a file that has this zone whatever the settings say."""
        return replace(self, timezone=timezone, from_settings=self.from_settings - {"timezone"})

    def with_date_order(self, date_order: DateOrder) -> "Layout":
        """The layout of a file that has this order of dates whatever the settings say."""
        return replace(self, date_order=date_order, from_settings=self.from_settings - {"date_order"})

    def with_crs(self, crs: str | None) -> "Layout":
        """The layout of a file that has this coordinate system whatever the settings say. None is WGS 84."""
        return replace(self, crs=crs, from_settings=self.from_settings - {"crs"})


class NoHeader(InputError):
    """A table has no header with all the columns that it needs, though it may have some of them."""

    def __init__(self, message: str, columns_found: int = 0) -> None:
        super().__init__(message)
        self.columns_found = columns_found


class _KnownDevice(NamedTuple):
    """A logger or app that is known by its headers, and what its files leave unsaid. All write WGS 84."""

    format: str
    headers: set[str]
    speed_column: str
    timezone: str | None = None
    date_order: DateOrder | None = None


_KNOWN_DEVICES = (
    _KnownDevice(
        format="columbus",
        headers={"index", "tag", "date", "time", "latitudens", "longitudeew"},
        speed_column="speed_kmh",
        timezone="UTC",
        date_order="year_first",
    ),
    _KnownDevice(
        format="mtk",
        headers={"index", "rcr", "date", "time", "valid"},
        speed_column="speed_kmh",
        timezone="UTC",
        date_order="year_first",
    ),
    _KnownDevice(
        format="gpslogger",
        headers={"time", "provider", "geoidheight", "dgpsid"},
        speed_column="speed_mps",
    ),
)


def layout_of(format: str, headers: Sequence[str], expected: Role, settings: InputSettings) -> Layout | None:
    """The layout of a table with these headers, or None if they are those of neither fixes nor a diary."""
    columns = recognise(headers, settings.names)
    role = role_of(columns, expected)
    if role is None:
        return None
    if role != expected and "confidence" in headers:  # legs that tripmill exported must not return as a diary
        return None
    _refuse_rival_headers(headers, columns)
    layout = Layout(
        format,
        role,
        columns,
        tuple(headers),
        timezone=settings.timezone,
        date_order=settings.date_order,
        crs=settings.crs,
        from_settings=frozenset({"timezone", "date_order", "crs"}),
    )
    if says_utc(headers[columns.index(layout.time_column)]):
        layout = layout.with_timezone("UTC")
    if "time" in settings.names:  # this is how users say that their logger does not write UTC
        return layout
    keys = {comparable(header) for header in headers}
    for device in _KNOWN_DEVICES:
        if device.headers <= keys:
            return _as_written_by(device, layout)
    return layout


def _refuse_rival_headers(headers: Sequence[str], columns: Sequence[str]) -> None:
    for column in filter(None, columns):
        rivals = [header for header, its_column in zip(headers, columns, strict=True) if its_column == column]
        if len(rivals) > 1:
            raise InputError(f"the columns {' and '.join(rivals)} could each be {column}; choose one in input.names")


def _as_written_by(device: _KnownDevice, layout: Layout) -> Layout:
    columns = tuple(
        device.speed_column if not column and comparable(header) == "speed" else column
        for header, column in zip(layout.headers, layout.columns, strict=True)
    )
    layout = replace(layout, format=device.format, columns=columns).with_crs(None)
    if device.timezone:
        layout = layout.with_timezone(device.timezone)
    if device.date_order:
        layout = layout.with_date_order(device.date_order)
    return layout


def no_header_error(candidates: Iterable[Sequence[str]], expected: Role, settings: InputSettings) -> NoHeader:
    """The error for a table in which none of the `candidates` is a header. It tells what the best of them lacks."""
    recognised = (set(recognise(headers, settings.names)) - {""} for headers in candidates)
    found = max(recognised, key=len, default=set())
    if role_of(found, "diary") == "diary":
        message = "it has start and end times, not fixes; if it is a diary, list it under input.diary"
        return NoHeader(message, len(found))
    missing = missing_columns(found, expected)
    usual = ", ".join(USUAL_NAMES[missing[0]].split()[:3])
    message = f"it has no column for {' or '.join(missing)} under a usual name ({usual}...)"
    message += f'; name yours in input.names, as in {{ {missing[0]} = "My header" }}'
    if not found:
        message += "; if it has no header, set input.columns (--columns); if it is not UTF-8, set input.encoding"
    return NoHeader(message, len(found))
