"""From cells to the records of `raw_fixes`. What fixes and diaries share is read here too."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats, Ints
from tripmill.readers import values
from tripmill.readers.datums import in_shifted_box, to_wgs84
from tripmill.readers.layouts import Layout
from tripmill.readers.problems import PROBLEMS, first_problem
from tripmill.readers.times import NO_TIME, Times, joined, read_times
from tripmill.readers.zones import in_utc
from tripmill.validity import record_faults

TEXT = pa.dictionary(pa.int32(), pa.string())
INSTANT = pa.timestamp("us", "UTC")
FIXES = pa.schema(
    {
        "line": pa.int64(),
        "subject": TEXT,
        "time": INSTANT,
        "lat": pa.float64(),
        "lon": pa.float64(),
        "trip": TEXT,
        "occupied": pa.bool_(),
        "accuracy_m": pa.float32(),
        "speed_mps": pa.float32(),
        "hdop": pa.float32(),
        "satellites": pa.int32(),
        "problem": pa.dictionary(pa.int8(), pa.string()),
    }
)

_METRES_PER_SECOND = {"speed_mps": 1.0, "speed_kmh": 1 / 3.6, "speed_knots": 1852 / 3600, "speed_mph": 0.44704}
_OCCUPIED = "1 true t yes y occupied hired busy 载客 重车 有客 是", "0 false f no n vacant free empty 空车 空载 空驶 否"
_NO_FIX = "nofix v void invalid 0 false no", ""
_BEYOND_DEGREES = 1000  # further out than the marks for "no position", such as 181 and 999
_LARGEST_MEASURE = 1e9


@dataclass(frozen=True)
class Cells:
    """A table of cells, each row from one `piece` of a file, and the subject of each piece's file."""

    table: pa.Table
    layout: Layout
    subjects: list[str]
    depending: dict[str, Flags] = field(default_factory=dict)
    """For each setting, the rows whose values depend on it. It is filled as the cells are read."""

    def __contains__(self, column: str) -> bool:
        return column in self.table.schema.names

    def __getitem__(self, column: str) -> pa.Array:
        chunks = self.table[column]
        return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()

    def __len__(self) -> int:
        return len(self.table)

    @property
    def owner(self) -> Ints:
        """The piece of each row."""
        piece: Ints = self["piece"].to_numpy()
        return piece

    def subject(self) -> tuple[pa.DictionaryArray, dict[str, Flags]]:
        """Each row's subject, and the problems with it and those that the format found."""
        problems = {name: values.mask(self[name]) for name in PROBLEMS if name in self}
        if "subject" not in self:
            return values.words(pa.array(self.subjects)).take(self["piece"]), problems
        subject = values.words(self["subject"])
        return subject, problems | {"no_subject": missing(subject), "wrong_encoding": values.garbled(subject)}

    def position(self) -> tuple[Floats, Floats, dict[str, Flags]]:
        """Each row's latitude and longitude in WGS 84, and the problems with them."""
        on_grid = "x" in self and "y" in self
        north, east = (self["y"], self["x"]) if on_grid else (self["lat"], self["lon"])
        lat = self._signed(values.degrees(north, "NS"), "north_south", "s south 南 南纬")
        lon = self._signed(values.degrees(east, "EW"), "east_west", "w west 西 西经")
        depends = in_shifted_box(lat, lon)
        if self.layout.crs:
            written = lat
            lat, lon = to_wgs84(lat, lon, self.layout.crs, on_grid=on_grid)
            depends |= np.isfinite(written) & (lat != written)
        unread = ~(np.isfinite(lat) & np.isfinite(lon))
        beyond = (abs(lat) > _BEYOND_DEGREES) & (abs(lon) > _BEYOND_DEGREES)
        self.depending["crs"] = depends | beyond
        return lat, lon, {"no_position": missing(north) | missing(east), "bad_position": unread, "not_degrees": beyond}

    def note_times(self, times: Times) -> None:
        """Note the rows whose times, one or two to a row, depend on a setting."""
        local = times.on_wall_clock & (times.micros != NO_TIME)
        self.depending["timezone"] = np.asarray(local.reshape(len(self), -1).any(axis=1))
        self.depending["date_order"] = np.asarray(times.depends_on_order.reshape(len(self), -1).any(axis=1))

    def _signed(self, degrees: Floats, column: str, negative: str) -> Floats:
        if column not in self:
            return degrees
        return np.where(values.mask(values.flags(self[column], negative, "")), -abs(degrees), degrees)


def missing(cells: pa.Array) -> Flags:
    """Which cells are empty."""
    return values.mask(cells.is_null())


def nullable(numbers: np.ndarray, absent: Flags, kind: pa.DataType) -> pa.Array:
    """Numbers as an Arrow column."""
    return pa.array(numbers, kind, mask=absent if absent.any() else None)


def table_of(columns: dict[str, pa.Array], schema: pa.Schema) -> pa.Table:
    """A table with all the columns of a schema, null where they are not given."""
    rows = len(columns["line"])
    filled = [columns[own.name] if own.name in columns else pa.nulls(rows, own.type) for own in schema]
    return pa.Table.from_arrays(filled, schema=schema)


def fixes_of(cells: Cells) -> tuple[pa.Table, Flags]:
    """A record for each row, and which of them are still on the wall clock because they lie near a fold."""
    subject, problems = cells.subject()
    written = cells["time" if "time" in cells else "date"]
    time = joined(cells["date"], written)[0] if "date" in cells and "time" in cells else written
    times = read_times(time, cells.owner, cells.layout.date_order)
    cells.note_times(times)
    instants = in_utc(times, cells.layout.timezone)
    micros = np.where(instants.problems["bad_time"], times.micros, instants.micros)  # an impossible time stays
    untimely = instants.problems | {"bad_time": times.micros == NO_TIME}
    lat, lon, misplaced = cells.position()
    if "valid" in cells:
        problems["no_fix"] = values.mask(values.flags(cells["valid"], *_NO_FIX))
    nowhere = misplaced["bad_position"] | misplaced["not_degrees"] | problems.get("no_fix", False)
    columns = {
        "line": cells["line"],
        "subject": subject,
        "time": nullable(micros, micros == NO_TIME, INSTANT),
        "lat": nullable(lat, nowhere, pa.float64()),
        "lon": nullable(lon, nowhere, pa.float64()),
        "problem": first_problem(problems | {"no_time": missing(time)} | untimely | misplaced, len(cells)),
    }
    return table_of(columns | _optional(cells), FIXES), instants.near_fold


def with_faults(fixes: pa.Table) -> pa.Table:
    """The fixes, with a problem also for each that was parsed but cannot be a position at a time."""
    micros = fixes["time"].cast(pa.int64()).to_numpy()
    faults = record_faults(micros / 1e6, fixes["lat"].to_numpy(), fixes["lon"].to_numpy())
    if not any(found.any() for found in faults.values()):
        return fixes
    problem = pc.coalesce(fixes["problem"], first_problem(faults, len(fixes)))
    return fixes.set_column(fixes.schema.get_field_index("problem"), "problem", problem)


def _optional(cells: Cells) -> dict[str, pa.Array]:
    """The values that a fix can do without. One that cannot be read is null, and no problem."""
    found = {name: values.measures(cells[name]) for name in ("accuracy_m", "hdop", "satellites") if name in cells}
    if speed := next((name for name in _METRES_PER_SECOND if name in cells), None):
        found["speed_mps"] = values.measures(cells[speed]) * _METRES_PER_SECOND[speed]
    columns = {}
    for name, numbers in found.items():
        absent = ~(abs(numbers) < _LARGEST_MEASURE)
        columns[name] = nullable(numbers, absent, pa.float64()).cast(FIXES.field(name).type, safe=False)
    if "trip" in cells:
        columns["trip"] = values.words(cells["trip"])
    if "occupied" in cells:
        columns["occupied"] = values.flags(cells["occupied"], *_OCCUPIED)
    return columns
