"""Settings: Where the files are, and how to read them."""

import io
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, PositiveFloat, field_validator

from tripmill.settings.group import Group
from tripmill.settings.modes import Mode

DateOrder = Literal["day_first", "month_first", "year_first"]
ColumnName = Literal[
    "subject", "time", "date", "lat", "lon", "north_south", "east_west", "x", "y", "trip", "occupied", "accuracy_m",
    "speed_mps", "speed_kmh", "speed_knots", "speed_mph", "hdop", "satellites", "valid", "started_at", "finished_at",
    "end_date", "departed_at", "arrived_at", "duration_min", "mode", "purpose", "kind", "driver", "nav_status",
    "ship_name", "ship_type", "imo", "length_m", "draught_m", "sender", "geometry", "lat_lon", "lon_lat",
]  # fmt: skip
CHINESE_DATUMS = ("GCJ-02", "BD-09")


class InputSettings(Group):
    """Where the files are, and how to read them."""

    gps: tuple[str, ...] = ()
    """Files, folders, globs or zip archives of positions. A relative path starts at the project."""
    diary: tuple[str, ...] = ()
    """Files, folders, globs or zip archives of travel diaries."""
    timezone: str | None = None
    """The zone of times that carry none, such as `Asia/Shanghai`."""
    columns: tuple[str, ...] = ()
    """The columns of a file with no header; `-` skips one."""
    names: dict[ColumnName, str] = Field(default={})
    """Headers that are not among the usual ones, as in `{ subject = "Fahrzeug" }`; `-` leaves that value unread."""
    date_order: DateOrder | None = None
    """How to read dates such as 03/04/2024 or 03/04/24, where the file's other dates do not settle it."""
    crs: str | None = None
    """The coordinate system of tables that state none: `GCJ-02`, `BD-09` or a code such as `EPSG:32651`."""
    polyline_interval_s: PositiveFloat | None = None
    """The time between successive points, in a table whose rows each hold a whole polyline."""
    encoding: str = "utf-8"
    """The encoding of text, such as `gb18030`, `cp1252` or `utf-16`."""
    subject_from: Literal["name", "folder"] = "name"
    """Whether a file with no subject column takes its own name or its folder's."""
    modes: dict[str, Mode | Literal["stay"]] = Field(default={})
    """Diary words or codes that are not among the usual ones, as in `{ "3" = "bus" }`."""

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is no time zone; give a name such as UTC or Asia/Shanghai") from None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            return io.TextIOWrapper(io.BytesIO(), name).encoding  # unlike `codecs.lookup`, this refuses hex and zlib
        except LookupError:
            raise ValueError(f"{name!r} is no encoding; give a name such as utf-8, gb18030 or cp1252") from None

    @field_validator("crs")
    @classmethod
    def _known_crs(cls, name: str | None) -> str | None:
        if name is None:
            return None
        for datum in CHINESE_DATUMS:
            if name.upper().replace("-", "") == datum.replace("-", ""):
                return datum
        from pyproj import CRS, exceptions

        try:
            system = CRS(name)
        except exceptions.CRSError:
            system = None
        if system is None or not (system.is_projected or system.is_geographic):
            raise ValueError(f"{name!r} is no coordinate system; give GCJ-02, BD-09 or a code such as EPSG:32651")
        return name
