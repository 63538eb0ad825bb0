"""From cells to the records of `raw_fixes`."""

import numpy as np
import pyarrow as pa

from tripmill.kernels import Flags, Floats
from tripmill.readers import ships, values
from tripmill.readers.cells import CellTable, format_problems, read_positions, read_subjects
from tripmill.readers.problems import first_problem, with_later_problems
from tripmill.readers.records import FIXES, ParsedRecords, float_column, table_of, time_column
from tripmill.readers.times import MINUTE_US, NO_TIME, read_times, with_dates
from tripmill.readers.units import SPEED_COLUMNS
from tripmill.readers.zones import in_utc
from tripmill.validity import record_faults

_OCCUPIED = ("1", "true", "t", "yes", "y", "occupied", "hired", "busy", "载客", "重车", "有客", "是")
_VACANT = ("0", "false", "f", "no", "n", "vacant", "free", "empty", "空车", "空载", "空驶", "否")
_NO_FIX = ("nofix", "v", "void", "invalid", "0", "false", "no", "none")
_LATEST_MIN = 1e9  # this is past any possible time, and far from overflowing
_LARGEST_MEASUREMENT = 1e9  # a 32-bit integer holds this


def parse_fixes(cells: CellTable) -> ParsedRecords:
    """A record for each row. One whose values parse but are impossible keeps them, beside its problem."""
    subject, subject_problems = read_subjects(cells)
    positions = read_positions(cells)
    time_cells = _time_cells(cells)
    times = read_times(time_cells, cells.chunk_of_row, cells.layout.date_order)
    if "later_min" in cells:
        later_us = np.nan_to_num(cells.measurements("later_min")).clip(0, _LATEST_MIN) * MINUTE_US
        later = times.micros + np.rint(later_us).astype(np.int64)
        times = times._replace(micros=np.where(times.micros == NO_TIME, NO_TIME, later))
    utc = in_utc(times, cells.layout.timezone)
    has_time = times.micros != NO_TIME
    micros = np.where(utc.problems["bad_time"], times.micros, utc.micros)

    problems = format_problems(cells) | subject_problems | positions.problems | utc.problems
    problems["no_time"] = values.is_empty(time_cells)
    problems["bad_time"] = ~has_time  # a time that parsed but is impossible is found by `record_faults`
    has_no_position = positions.is_unknown
    if "valid" in cells:
        problems["no_fix"] = values.mask(values.flags(cells["valid"], true=_NO_FIX))
    optional_columns = _optional_columns(cells)
    if cells.layout.is_ais:
        problems["no_fix"] = problems.get("no_fix", False) | ships.is_unknown_position(positions.lat, positions.lon)
        problems["not_a_ship"] = ships.is_no_ship(cells)
        optional_columns = _null_where(problems["not_a_ship"], optional_columns)  # a buoy's name is no ship's name
    has_no_position |= problems.get("no_fix", False)
    parse_problem = first_problem(problems, len(cells))
    faults = record_faults(micros / 1e6, positions.lat, positions.lon)

    columns = {
        "line": cells["line"],
        "subject": subject,
        "time": time_column(micros),
        "lat": float_column(positions.lat, has_no_position),
        "lon": float_column(positions.lon, has_no_position),
        "problem": with_later_problems(parse_problem, faults),
    }
    depends_on = {
        "timezone": times.is_local & has_time,
        "date_order": times.depends_on_date_order,
        "crs": positions.depends_on_crs,
    }
    table = table_of(columns | optional_columns, FIXES)
    return ParsedRecords(table, parse_problem, utc.near_fold, depends_on)


def _time_cells(cells: CellTable) -> pa.Array:
    """The whole times, whether they are in one column or in two."""
    if "date" in cells and "time" in cells:
        whole, _ = with_dates(cells["date"], cells["time"])
        return whole
    return cells[cells.layout.time_column]


def _optional_columns(cells: CellTable) -> dict[str, pa.Array]:
    """The values that a fix can do without. One that cannot be read is null, and is no problem."""
    columns = {}
    for name, numbers in _measurements(cells).items():
        is_known = (numbers >= 0) & (numbers < _LARGEST_MEASUREMENT)  # phones write -1 for a value that they lack
        columns[name] = float_column(numbers, ~is_known).cast(FIXES.field(name).type, safe=False)
    columns |= {name: values.words(cells[name]) for name in ("trip", "driver") if name in cells}
    columns |= ships.ship_words(cells)
    if "visit_started_at" in cells:
        columns["visit_started_at"] = cells["visit_started_at"]
    if "occupied" in cells:
        columns["occupied"] = values.flags(cells["occupied"], true=_OCCUPIED, false=_VACANT)
    return columns


def _measurements(cells: CellTable) -> dict[str, Floats]:
    """The optional numbers, with NaN where AIS says "not available"."""
    measured = {name: cells.measurements(name) for name in ("accuracy_m", "hdop", "satellites") if name in cells}
    for name in ("length_m", "draught_m"):
        if name in cells:
            metres = cells.measurements(name)
            measured[name] = np.where(metres > 0, metres, np.nan)
    if speed_column := next((name for name in SPEED_COLUMNS if name in cells), None):
        speed_mps = cells.measurements(speed_column)
        measured["speed_mps"] = np.where(ships.is_unknown_speed(speed_mps, cells), np.nan, speed_mps)
    return measured


def _null_where(is_null: Flags, columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    if not is_null.any():
        return columns
    rows = pa.array(np.arange(len(is_null)), mask=is_null)
    return {name: column.take(rows) for name, column in columns.items()}
