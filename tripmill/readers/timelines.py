"""Google's exports mix the positions of several devices with the visits that it inferred. This makes one track of them.

Their chunks may have two further columns: the `device` of a position, and `until` on the first position of a visit.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.geodesy import in_space
from tripmill.kernels import Flags
from tripmill.readers import values
from tripmill.readers.cells import cells_of, column_of
from tripmill.readers.chunks import Chunk
from tripmill.readers.fixes import parse_fixes
from tripmill.readers.layouts import Layout
from tripmill.readers.records import micros_of, time_column
from tripmill.readers.spools import TableSpool
from tripmill.readers.times import DAY_US, HOUR_US, NO_TIME, read_times
from tripmill.validity import is_possible_time

_MOVED_M = 300.0  # by judgement: further than Wi-Fi positions scatter around one house
_COARSE_M = 200.0  # a position with a larger stated error comes from a mast, and does not show movement
_AT_PLACE_M = 40.0  # within the usual radius of a stop
_SECOND_US = 1_000_000
_PARSED = ("micros", "north", "east")


def reconciled(chunks: Iterable[Chunk], scratch: Path) -> Iterator[Chunk]:
    """The chunks, with the positions marked that are `other_device` or `within_visit`.

    A last chunk repeats each visit's place every hour, so that every day of a long visit has fixes.
    """
    with closing(TableSpool(scratch)) as spool:
        heads: list[Chunk] = []
        device_days = []
        stated_visits = []
        for chunk in chunks:
            table = _with_parsed_columns(chunk)
            spool.add(table)
            heads.append(chunk._replace(body=b""))
            fixes = _frame(table)
            device_days.append(_device_days(fixes))
            stated_visits.append(fixes[(fixes.until > fixes.micros) & fixes.is_valid])
        if not heads:
            return
        giving_way = _giving_way(pd.concat(device_days))
        visits = _without_overlaps(pd.concat(stated_visits))
        for head, table in zip(heads, spool, strict=True):
            marks: dict[str, object] = {}
            if len(giving_way):
                marks["other_device"] = _is_other_device(_frame(table), giving_way)
            if len(visits):
                marks |= _visit_marks(_frame(table), visits)
            yield head._replace(body=table.drop_columns(_PARSED)).with_cells(marks)
        if (repeats := _repeats(visits, first_line=table["line"][-1].as_py() + 1)).num_rows:
            yield Chunk(Layout(head.layout.format, columns=("time", "lat", "lon")), repeats, head.subject)


def _with_parsed_columns(chunk: Chunk) -> pa.Table:
    records = parse_fixes(cells_of([chunk])).table
    micros = np.where(values.is_empty(column_of(records, "problem")), micros_of(records), NO_TIME)
    parsed = {"micros": micros, "north": records["lat"], "east": records["lon"]}
    return chunk.with_cells(parsed).body


def _frame(table: pa.Table) -> pd.DataFrame:
    """What is needed of each position. Its `until` is `NO_TIME` unless it starts a visit."""
    fixes = table.select(_PARSED).to_pandas()
    fixes["is_valid"] = fixes.micros != NO_TIME
    fixes["day"] = fixes.micros // DAY_US
    fixes["device"] = table["device"].cast(pa.string()).to_pandas() if "device" in table.column_names else None
    fixes["is_coarse"] = (
        "accuracy_m" in table.column_names and values.plain_numbers(column_of(table, "accuracy_m")) > _COARSE_M
    )
    fixes["until"] = NO_TIME
    if "until" in table.column_names and table["until"].null_count < len(table):
        until = read_times(column_of(table, "until"), np.zeros(len(table), np.int64), None).micros
        fixes["until"] = np.where(is_possible_time(until / 1e6), until, NO_TIME)
    return fixes


def _device_days(fixes: pd.DataFrame) -> pd.DataFrame:
    """For each device and day, the least and greatest time and coordinates."""
    fixes = fixes[fixes.is_valid & fixes.device.notna()]
    precise = fixes[["north", "east"]].mask(fixes.is_coarse, axis="index")
    return precise.assign(micros=fixes.micros).groupby([fixes.device, fixes.day]).agg(["min", "max"])


def _giving_way(parts: pd.DataFrame) -> pd.DataFrame:
    """For each device and day, the times between which it gives way to another device. Most days have no row.

    The carried device is one that moved that day. Among equals, it is the one that moved on the most days. That
    device counts even on a day when it is silent, so that its owner does not seem to be home with the tablet.
    """
    least = parts.xs("min", axis="columns", level=1).groupby(["device", "day"]).min()
    most = parts.xs("max", axis="columns", level=1).groupby(["device", "day"]).max()
    days = pd.DataFrame({"first": least.micros, "last": most.micros, "extent_m": np.nan_to_num(_apart_m(least, most))})
    days = days.assign(moved=days.extent_m > _MOVED_M).reset_index()
    devices = days.groupby("device").agg(days_moved=("moved", "sum"), since=("day", "min"), till=("day", "max"))
    in_use = devices.reset_index().merge(days[["day"]].drop_duplicates(), how="cross").query("since <= day <= till")
    rivals = in_use.merge(days, how="left").fillna({"moved": False, "extent_m": -1})
    carried = rivals.sort_values(["moved", "days_moved", "extent_m", "device"]).groupby("day").tail(1)

    others = days.merge(carried, on="day", suffixes=("", "_carried")).query("device != device_carried")
    # A device that moved too may be the phone before or after a change, so it gives way only while the other reports.
    start = others.first_carried.where(others.moved, -np.inf)
    end = others.last_carried.where(others.moved, np.inf)
    return others[["device", "day"]].assign(start=start, end=end)


def _is_other_device(fixes: pd.DataFrame, giving_way: pd.DataFrame) -> Flags:
    spans = fixes[["device", "day", "micros"]].merge(giving_way, how="left")
    return np.asarray(spans.micros.between(spans.start, spans.end))


def _without_overlaps(visits: pd.DataFrame) -> pd.DataFrame:
    """The visits in order, each ending before the next. One within another, as a shop is in a mall, is left out."""
    visits = visits.sort_values(["micros", "until"], ascending=[True, False], kind="stable")
    visits = visits[visits.until > visits.until.cummax().shift(fill_value=NO_TIME)]
    before_next = visits.micros.shift(-1, fill_value=np.iinfo(np.int64).max) - _SECOND_US
    return visits.assign(is_cut=visits.until > before_next, until=np.minimum(visits.until, before_next))


def _visit_marks(fixes: pd.DataFrame, visits: pd.DataFrame) -> dict[str, object]:
    """The start of each position's visit, and which lie away from its place, or vie with that at its start or end."""
    micros = fixes.micros.to_numpy()
    visit = visits.iloc[np.searchsorted(visits.micros, micros, "right") - 1]
    is_during = (visit.micros.to_numpy() <= micros) & (micros <= visit.until.to_numpy())
    is_at_an_end = (visit.micros.to_numpy() == micros) | (micros == visit.until.to_numpy())
    return {
        "visit_started_at": time_column(np.where(is_during, visit.micros, NO_TIME)),
        "within_visit": is_during & (_apart_m(fixes, visit) > np.where(is_at_an_end, 0, _AT_PLACE_M)),
    }


def _repeats(visits: pd.DataFrame, first_line: int) -> pa.Table:
    """The place of each visit at every hour from its start, and at its end if that was moved."""
    hours = ((visits.until - visits.micros - 1) // HOUR_US).clip(lower=0)
    repeats = visits.reset_index(drop=True).iloc[np.repeat(np.arange(len(visits)), hours + visits.is_cut)]
    hour = repeats.groupby(level=0).cumcount().to_numpy() + 1
    micros = np.minimum(repeats.micros.to_numpy() + hour * HOUR_US, repeats.until.to_numpy())
    columns = {
        "line": first_line + np.arange(len(repeats)),
        "time": time_column(micros),
        "lat": repeats.north.to_numpy(),
        "lon": repeats.east.to_numpy(),
        "visit_started_at": time_column(repeats.micros.to_numpy()),
    }
    return pa.table(columns)


def _apart_m(some: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    ends = [in_space(rows.north.to_numpy(float), rows.east.to_numpy(float)) for rows in (some, others)]
    return np.asarray(np.linalg.norm(ends[0] - ends[1], axis=1))
