"""Layouts, which say how to read a file's cells, and finding the layout of a table from its header."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from tripmill.errors import InputError
from tripmill.readers.columns import (
    USUAL_NAMES,
    comparable,
    first_time_column,
    is_ais,
    missing_columns,
    recognise,
    role_of,
    span_of,
    stated_units,
    stated_zone,
)
from tripmill.readers.sources import Role
from tripmill.readers.units import usual_unit
from tripmill.settings.input import ColumnName, DateOrder, InputSettings

_ESSENTIAL_TO_A_FIX = {
    "time",
    "date",
    "lat",
    "lon",
    "x",
    "y",
    "geometry",
    "lat_lon",
    "lon_lat",
    "north_south",
    "east_west",
    "subject",
}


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
    units: tuple[tuple[str, Fraction], ...] = ()
    """The columns whose unit is not the usual one, each with its size."""
    unread_headers: tuple[str, ...] = ()
    interval_s: float | None = None
    """The time between the points of a polyline."""
    is_ais: bool = False
    counts_from_1904: bool = False
    """Whether the serial numbers of its dates count from 1904, as some workbooks' do."""

    def unit(self, column: str) -> Fraction:
        """The size of the unit in which a column is written."""
        return dict(self.units).get(column) or usual_unit(column)

    def under(self, settings: InputSettings) -> "Layout":
        """The layout of a file whose times mean what the settings say."""
        from_settings = self.from_settings | {"timezone", "date_order"}
        return replace(self, timezone=settings.timezone, date_order=settings.date_order, from_settings=from_settings)

    @property
    def time_column(self) -> str:
        """The column with a fix's time, or with the start of a diary's row."""
        return first_time_column(self.columns, self.role)

    @property
    def key_column(self) -> str:
        """A column that every record fills, and by which blank lines and recurring headers are found."""
        return self.time_column

    @property
    def least_width(self) -> int:
        """How many values a line of text must have."""
        essential = _ESSENTIAL_TO_A_FIX if self.role == "gps" else set(span_of(self.columns) or ())
        up_to_last_essential = 1 + max(place for place, column in enumerate(self.columns) if column in essential)
        if self.role == "diary":
            return up_to_last_essential
        # A short line that ends in a time or a coordinate may have been cut in the middle of it.
        return min(len(self.columns), up_to_last_essential + 1)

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


class _KnownTable(NamedTuple):
    """The export of a logger, app or agency that is known by some of its headers, and what it leaves unsaid."""

    format: str
    headers: str
    names: Mapping[ColumnName, str] = {}
    """Its headers that are not among the usual ones, as `input.names` would give them."""
    timezone: str | None = None
    date_order: DateOrder | None = None
    interval_s: float | None = None


_KNOWN_TABLES = (
    _KnownTable(
        "columbus", "index tag date time latitude_n_s longitude_e_w", {"speed_kmh": "speed"}, "UTC", "year_first"
    ),
    _KnownTable("mtk", "index rcr date time valid", {"speed_kmh": "speed"}, "UTC", "year_first"),
    _KnownTable("gpslogger", "time provider geoidheight dgpsid", {"speed_mps": "speed"}),
    _KnownTable(
        "itinerum",
        "uuid latitude longitude h_accuracy",
        {"subject": "uuid", "time": "timestamp_epoch", "speed_mps": "speed"},
    ),
    _KnownTable("porto", "trip_id call_type taxi_id timestamp polyline", interval_s=15),
    _KnownTable("danish_ais", "timestamp type_of_mobile mmsi", timezone="UTC", date_order="day_first"),
    _KnownTable("exactearth", "mmsi message_id time", timezone="UTC"),
    _KnownTable("marinecadastre", "mmsi base_date_time", timezone="UTC"),
)
"""All of them are in WGS 84."""


def layout_of(format: str, headers: Sequence[str], expected: Role, settings: InputSettings) -> Layout | None:
    """The layout of a table with these headers, or None if they are those of neither fixes nor a diary."""
    known = _known_table(headers)
    names = {**known.names, **settings.names} if known else settings.names
    columns = recognise(headers, names)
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
        crs=settings.crs,
        from_settings=frozenset({"crs"}),
        units=tuple(stated_units(headers, names).items()),
        unread_headers=tuple(header for header, column in zip(headers, columns, strict=True) if header and not column),
        interval_s=(known and known.interval_s) or settings.polyline_interval_s,
        is_ais=is_ais(headers),
    ).under(settings)
    if known and "time" not in settings.names:  # naming the time is how users say that their logger does not write UTC
        layout = _as_written_in(known, layout)
    zone = stated_zone(headers[columns.index(layout.time_column)])
    return layout.with_timezone(zone) if zone else layout


def _known_table(headers: Sequence[str]) -> _KnownTable | None:
    present = set(map(comparable, headers))
    return next((known for known in _KNOWN_TABLES if present.issuperset(map(comparable, known.headers.split()))), None)


def _refuse_rival_headers(headers: Sequence[str], columns: Sequence[str]) -> None:
    for column in filter(None, columns):
        rivals = [header for header, its_column in zip(headers, columns, strict=True) if its_column == column]
        if len(rivals) > 1:
            can_be_named = len(set(map(comparable, rivals))) == len(rivals)
            advice = f'choose one, as in input.names = {{ {column} = "{rivals[0]}" }}' if can_be_named else "rename one"
            raise InputError(f"the columns {' and '.join(rivals)} could each be {column}; {advice}")


def _as_written_in(known: _KnownTable, layout: Layout) -> Layout:
    layout = replace(layout, format=known.format).with_crs(None)
    if known.timezone:
        layout = layout.with_timezone(known.timezone)
    if known.date_order:
        layout = layout.with_date_order(known.date_order)
    return layout


def no_header_error(
    candidates: Iterable[Sequence[str]], expected: Role, settings: InputSettings, *, is_text: bool
) -> NoHeader:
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
    if "lat" in missing and "lon" in missing:
        message += "; one column with both is named as lat_lon, lon_lat or, for WKT, geometry"
    if is_text and not found:
        message += "; if it has no header, set input.columns; if it is not UTF-8, set input.encoding"
    return NoHeader(message, len(found))
