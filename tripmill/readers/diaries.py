"""From cells to the records of `raw_diary`: legs with their modes, and stays."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Ints
from tripmill.readers import values
from tripmill.readers.columns import key, span_of
from tripmill.readers.mode_words import meanings
from tripmill.readers.problems import first_problem
from tripmill.readers.records import FIXES, INSTANT, TEXT, Cells, missing, nullable, table_of
from tripmill.readers.times import DAY_US, NO_TIME, Times, joined, read_times
from tripmill.readers.zones import in_utc, unfolded

DIARY = pa.schema(
    {
        "line": pa.int64(),
        "subject": TEXT,
        "started_at": INSTANT,
        "finished_at": INSTANT,
        "mode": pa.string(),
        "reported_mode": TEXT,
        "purpose": TEXT,
        "kind": pa.string(),
        "lat": pa.float64(),
        "lon": pa.float64(),
        "problem": FIXES.field("problem").type,
    }
)

_KINDS = "stay stop activity visit place staypoint 停留 活动", "leg trip tripleg travel move track 出行"
_LONGEST_MINUTES = 1e7


def diary_of(cells: Cells, own_words: Mapping[str, str]) -> pa.Table:
    """A record for each row of a diary."""
    subject, problems = cells.subject()
    span = span_of(cells.layout.columns) or ()
    times, absent, arrives_first = _spans(cells, span)
    cells.note_times(times)
    micros, untimely = _in_utc(times, cells, subject)
    start, finish = micros[0::2], micros[1::2]
    if "duration_min" in span:
        finish = _after(start, values.measures(cells["duration_min"]))
        untimely["bad_time"] |= (finish == NO_TIME) & (start != NO_TIME)
    columns = _activity(cells, arrives_first, own_words)
    for name in {"reported_mode", "purpose"} & set(columns):
        problems["wrong_encoding"] = problems.get("wrong_encoding", False) | values.garbled(columns[name])
    columns |= {
        "line": cells["line"],
        "subject": subject,
        "started_at": nullable(start, start == NO_TIME, INSTANT),
        "finished_at": nullable(finish, finish == NO_TIME, INSTANT),
        "problem": first_problem(problems | {"no_time": absent} | untimely, len(cells)),
    }
    return table_of(columns, DIARY)


def _spans(cells: Cells, span: tuple[str, ...]) -> tuple[Times, Flags, Flags]:
    """Each row's start and end in turn, whether one is absent, and whether its file gives arrival before departure."""
    first, second = span
    start, _ = _dated(cells, first, "date")
    finish, is_clock = _dated(cells, first if second == "duration_min" else second, "end_date", "date")
    in_turn = np.arange(2 * len(cells)).reshape(2, -1).T.ravel()
    text = pa.concat_arrays([start.cast(pa.string()), finish.cast(pa.string())]).take(in_turn)
    times = read_times(text, np.repeat(cells.owner, 2), cells.layout.date_order)
    pairs = times.micros.reshape(-1, 2)  # a view, through which the times are put right
    both = (pairs != NO_TIME).all(axis=1)
    length = np.where(both, pairs[:, 1] - pairs[:, 0], 0)
    length = np.where(is_clock, (length + DAY_US // 2) % DAY_US - DAY_US // 2, length)  # the shorter way round
    backwards = np.bincount(cells.owner, np.sign(length))[cells.owner] < 0
    arrives_first = backwards & (span == ("departed_at", "arrived_at"))
    pairs[arrives_first] = pairs[arrives_first, ::-1]
    if "end_date" not in cells:  # a clock that ends before it starts has passed midnight
        pairs[both & is_clock & (pairs[:, 1] < pairs[:, 0]), 1] += DAY_US
    return times, missing(start) | missing(finish), arrives_first | (first == "arrived_at")


def _dated(cells: Cells, time: str, *dates: str) -> tuple[pa.Array, Flags]:
    """A column of times under the first of these `dates` that the diary has, and which were only a clock."""
    date = next((date for date in dates if date in cells), time)
    if date == time:
        return cells[time], np.zeros(len(cells), bool)
    return joined(cells[date], cells[time], minutes_only=True)


def _in_utc(times: Times, cells: Cells, subject: pa.DictionaryArray) -> tuple[Ints, dict[str, Flags]]:
    """The starts and ends in UTC, and each row's problems with either."""
    micros, near_fold, problems = in_utc(times, cells.layout.timezone)
    if cells.layout.timezone and near_fold.any():
        track = np.repeat(cells.owner * (len(cells) + 1) + subject.indices.fill_null(-1).to_numpy(), 2)
        micros[near_fold] = unfolded(micros[near_fold], track[near_fold], cells.layout.timezone)
        problems["ambiguous_time"] = near_fold & (micros == NO_TIME)
    return micros, {name: found[0::2] | found[1::2] for name, found in problems.items()}


def _after(start: Ints, minutes: np.ndarray) -> Ints:
    known = (start != NO_TIME) & (abs(minutes) < _LONGEST_MINUTES)
    return np.where(known, start + np.rint(np.where(known, minutes, 0) * 60e6).astype(np.int64), NO_TIME)


def _activity(cells: Cells, arrives_first: Flags, own_words: Mapping[str, str]) -> dict[str, pa.Array]:
    """What each row says was done, and where.

    A row is a stay if its kind or its mode word says so, or if one arrives before one departs. Without a word
    on the matter it is a stay if it has a position, or if its diary has purposes but no modes, departures or trips.
    """
    columns = {"purpose": values.words(cells["purpose"])} if "purpose" in cells else {}
    stay = np.full(
        len(cells), "purpose" in cells and not any(name in cells for name in ("mode", "departed_at", "trip"))
    )
    if ("lat" in cells and "lon" in cells) or ("x" in cells and "y" in cells):
        lat, lon, problems = cells.position()
        nowhere = problems["bad_position"] | problems["not_degrees"]
        columns |= {"lat": nullable(lat, nowhere, pa.float64()), "lon": nullable(lon, nowhere, pa.float64())}
        stay |= ~nowhere & ("departed_at" not in cells)
    mode = pa.nulls(len(cells), pa.string())
    if "mode" in cells:
        known = meanings(own_words)
        columns["reported_mode"] = reported = values.words(cells["mode"])
        mode = values.looked_up(reported, lambda word: known.get(key(word)), pa.string())
        stay = np.where(missing(reported), stay, values.mask(pc.equal(mode, "stay")))
    stay |= arrives_first
    if "kind" in cells:
        stay = values.mask(pc.coalesce(values.flags(cells["kind"], *_KINDS), pa.array(stay)))
    no_mode = stay | values.mask(pc.equal(mode, "stay"))
    return columns | {"mode": pc.if_else(no_mode, None, mode), "kind": pc.if_else(stay, "stay", "leg")}
