"""The cells of some chunks as one table, and reading from it what fixes and diaries have in common."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats, Ints
from tripmill.readers import values
from tripmill.readers.chunks import Chunk
from tripmill.readers.columns import TIME_COLUMNS
from tripmill.readers.datums import in_shifted_box, to_wgs84
from tripmill.readers.layouts import Layout
from tripmill.readers.problems import PROBLEMS
from tripmill.readers.splitting import split_chunks
from tripmill.readers.times import serials_from_1904
from tripmill.readers.units import UNITS

_SOUTH = ("s", "south", "南", "南纬")
_WEST = ("w", "west", "西", "西经")
_PAIR = r"^[\s(\[]*(?:geo:)?(?P<first>[^,;°\s]+)°?\s*[,;\s]\s*(?P<second>[^,;°\s)\]]+)°?[\s)\]]*$"
_BEYOND_DEGREES = 1000  # further out than the numbers that stand for "no position", such as 181 and 999


@dataclass(frozen=True)
class CellTable:
    """The cells of some chunks of one layout. `cells["lat"]` is a column, and `"lat" in cells` asks for one."""

    table: pa.Table
    layout: Layout
    chunk_of_row: Ints
    subject_of_chunk: list[str]

    def __contains__(self, column: str) -> bool:
        return column in self.table.schema.names

    def __getitem__(self, column: str) -> pa.Array:
        return column_of(self.table, column)

    def __len__(self) -> int:
        return len(self.table)

    def measurements(self, column: str) -> Floats:
        """A column's numbers in metres, metres a second or minutes, whatever unit the file states."""
        return values.measurements(self[column], UNITS.get(column, {}), self.layout.unit(column))


class ParsedPositions(NamedTuple):
    """Each row's position in WGS 84, and the rows that have each problem with it."""

    lat: Floats
    lon: Floats
    problems: dict[str, Flags]
    depends_on_crs: Flags

    @property
    def is_unknown(self) -> Flags:
        """Which rows have no position in degrees."""
        return self.problems["bad_position"] | self.problems["not_degrees"]


def column_of(table: pa.Table, name: str) -> pa.Array:
    """A column as one array, which is copied only if it is stored in several parts."""
    column = table[name]
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def cells_of(chunks: list[Chunk]) -> CellTable:
    """The cells of some chunks that have one layout, in order."""
    if isinstance(chunks[0].body, bytes):
        table, rows_per_chunk = split_chunks(chunks)
    else:
        table = pa.concat_tables(chunk.body for chunk in chunks)
        rows_per_chunk = np.array([len(chunk.body) for chunk in chunks])
    if chunks[0].layout.counts_from_1904:
        table = _with_serials_from_1904(table)
    chunk_of_row = np.repeat(np.arange(len(chunks)), rows_per_chunk)
    return CellTable(table, chunks[0].layout, chunk_of_row, [chunk.subject for chunk in chunks])


def _with_serials_from_1904(table: pa.Table) -> pa.Table:
    """Beside a column of dates, a number such as 43000 is a clock."""
    with_serials = ("date", "end_date") if "date" in table.column_names else TIME_COLUMNS
    for place, name in enumerate(table.column_names):
        if name in with_serials:
            table = table.set_column(place, name, serials_from_1904(column_of(table, name)))
    return table


def format_problems(cells: CellTable) -> dict[str, Flags]:
    """The rows that have each of the problems which the format itself found, such as a wrong checksum."""
    return {name: values.mask(cells[name]) for name in PROBLEMS if name in cells}


def read_subjects(cells: CellTable) -> tuple[pa.DictionaryArray, dict[str, Flags]]:
    """Each row's subject, and the rows that have each problem with it."""
    if "subject" not in cells:
        return values.words(pa.array(cells.subject_of_chunk)).take(cells.chunk_of_row), {}
    subject = values.words(cells["subject"])
    return subject, {"no_subject": values.is_empty(subject), "wrong_encoding": values.is_garbled(subject)}


def read_positions(cells: CellTable) -> ParsedPositions:
    """Each row's position, from `x` and `y` or else from `lat` and `lon`."""
    on_grid = "x" in cells and "y" in cells
    north_cells, east_cells = (cells["y"], cells["x"]) if on_grid else _lat_and_lon(cells)
    north = _in_degrees(values.degrees(north_cells, "NS"), cells.layout.unit("lat"))
    east = _in_degrees(values.degrees(east_cells, "EW"), cells.layout.unit("lon"))
    if "north_south" in cells:
        north = _signed(north, cells["north_south"], _SOUTH)
    if "east_west" in cells:
        east = _signed(east, cells["east_west"], _WEST)

    lat, lon = north, east
    depends_on_crs = in_shifted_box(north, east)  # nothing but the setting says whether these are shifted
    if cells.layout.crs:
        lat, lon = to_wgs84(north, east, cells.layout.crs, on_grid=on_grid)
        was_converted = np.isfinite(lat) & (lat != north)
        depends_on_crs |= was_converted
    problems = {
        "no_position": values.is_empty(north_cells) | values.is_empty(east_cells),
        "bad_position": ~(np.isfinite(lat) & np.isfinite(lon)),
        "not_degrees": (abs(lat) > _BEYOND_DEGREES) & (abs(lon) > _BEYOND_DEGREES),
    }
    return ParsedPositions(lat, lon, problems, depends_on_crs | problems["not_degrees"])


def _lat_and_lon(cells: CellTable) -> tuple[pa.Array, pa.Array]:
    """The cells of both coordinates, which may share one, as in `48.2, 11.4` or `geo:48.2,11.4`."""
    for column, order in (("lat_lon", ("first", "second")), ("lon_lat", ("second", "first"))):
        if column in cells:
            pair = values.groups(cells[column], _PAIR)
            lat, lon = (pc.coalesce(pair[part], pc.if_else(cells[column].is_valid(), "?", None)) for part in order)
            return lat, lon
    return cells["lat"], cells["lon"]


def _in_degrees(numbers: Floats, unit: Fraction) -> Floats:
    if unit != 1:  # some exports write a negative whole number as an unsigned one of 32 bits
        numbers = np.where((numbers >= 2**31) & (numbers < 2**32), numbers - 2**32, numbers)
    return values.scaled(numbers, unit)


def _signed(degrees: Floats, hemisphere: pa.Array, negative_words: tuple[str, ...]) -> Floats:
    is_negative = values.mask(values.flags(hemisphere, true=negative_words))
    return np.where(is_negative, -abs(degrees), degrees)
