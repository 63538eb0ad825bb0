"""From cells to the records of `raw_diary`: legs with their modes, and stays."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats, Ints
from tripmill.readers import values
from tripmill.readers.cells import CellTable, format_problems, read_positions, read_subjects
from tripmill.readers.columns import comparable, has_position, span_of
from tripmill.readers.mode_words import word_meanings
from tripmill.readers.problems import first_problem
from tripmill.readers.records import DIARY, ParsedRecords, float_column, table_of, time_column
from tripmill.readers.times import DAY_US, MINUTE_US, NO_TIME, ParsedTimes, read_times, with_dates
from tripmill.readers.zones import in_utc, unfolded

_STAY_KINDS = ("stay", "stop", "activity", "visit", "place", "staypoint", "停留", "活动")
_LEG_KINDS = ("leg", "trip", "tripleg", "travel", "move", "track", "出行")
_LONGEST_MINUTES = 1e7  # 19 years, which keeps the arithmetic far from overflowing

# Starts and ends are read as one column, in which each row's start is followed by its end.
_STARTS = slice(0, None, 2)
_ENDS = slice(1, None, 2)


class _WrittenSpans(NamedTuple):
    """When each row starts and ends, before any time zone is applied."""

    times: ParsedTimes
    lacks_a_time: Flags
    arrives_first: Flags
    """Which rows start with an arrival, as a stay does."""


def parse_diary(cells: CellTable, own_words: Mapping[str, str]) -> ParsedRecords:
    """A record for each row of a diary. `own_words` is the setting `input.modes`."""
    span = span_of(cells.layout.columns)
    assert span
    subject, subject_problems = read_subjects(cells)
    written = _read_spans(cells, *span)
    micros, time_problems = _spans_in_utc(written.times, cells, subject)
    start = micros[_STARTS]
    end = micros[_ENDS]
    problems = format_problems(cells) | subject_problems | time_problems | {"no_time": written.lacks_a_time}
    if "duration_min" in span:
        end = _minutes_later(start, cells.measurements("duration_min"))
        problems["bad_time"] |= (start != NO_TIME) & (end == NO_TIME)
    columns = {
        "line": cells["line"],
        "subject": subject,
        "started_at": time_column(start),
        "finished_at": time_column(end),
    }
    depends_on = {
        "timezone": _at_either_end(written.times.is_local & (written.times.micros != NO_TIME)),
        "date_order": _at_either_end(written.times.depends_on_date_order),
    }

    is_placed = np.zeros(len(cells), bool)
    if has_position(cells.layout.columns):
        positions = read_positions(cells)
        is_placed = ~positions.is_unknown
        columns["lat"] = float_column(positions.lat, ~is_placed)
        columns["lon"] = float_column(positions.lon, ~is_placed)
        depends_on["crs"] = positions.depends_on_crs

    reported_mode = _words_if_given(cells, "mode")
    purpose = _words_if_given(cells, "purpose")
    is_garbled = values.is_garbled(reported_mode) | values.is_garbled(purpose)
    problems["wrong_encoding"] = problems.get("wrong_encoding", False) | is_garbled
    known_words = word_meanings(own_words)
    meaning = values.mapped(reported_mode, lambda word: known_words.get(comparable(word)), pa.string())
    word_says_stay = values.equals(meaning, "stay")
    is_stay = np.where(values.is_empty(reported_mode), _looks_like_stay(cells, is_placed), word_says_stay)
    is_stay |= written.arrives_first
    if "kind" in cells:
        stated = values.flags(cells["kind"], true=_STAY_KINDS, false=_LEG_KINDS)
        is_stay = np.where(values.is_empty(stated), is_stay, values.mask(stated))

    columns["reported_mode"] = reported_mode
    columns["purpose"] = purpose
    columns["mode"] = pc.if_else(is_stay | word_says_stay, None, meaning)
    columns["kind"] = pc.if_else(is_stay, "stay", "leg")
    columns["problem"] = first_problem(problems, len(cells))
    near_fold = np.zeros(len(cells), bool)
    return ParsedRecords(table_of(columns, DIARY), columns["problem"], near_fold, depends_on)


def _words_if_given(cells: CellTable, column: str) -> pa.DictionaryArray:
    return values.words(cells[column] if column in cells else pa.nulls(len(cells), pa.string()))


def _looks_like_stay(cells: CellTable, is_placed: Flags) -> Flags:
    """Which rows are stays if they have no mode word.

    In a diary with departures, none is. Otherwise a row is a stay if it has a position, or if its diary
    has purposes but neither modes nor trip numbers.
    """
    if "departed_at" in cells:
        return np.zeros(len(cells), bool)
    is_diary_of_activities = "purpose" in cells and "mode" not in cells and "trip" not in cells
    return is_placed | is_diary_of_activities


def _at_either_end(flags: Flags) -> Flags:
    return flags[_STARTS] | flags[_ENDS]


def _read_spans(cells: CellTable, start_column: str, end_column: str) -> _WrittenSpans:
    """Read each row's start and end. A row that has a duration instead of an end gets its start twice."""
    if end_column == "duration_min":
        end_column = start_column
    start_cells, _ = _whole_times(cells, start_column, "date")
    end_cells, end_is_clock = _whole_times(cells, end_column, "end_date" if "end_date" in cells else "date")
    text = _interleaved(start_cells.cast(pa.string()), end_cells.cast(pa.string()))
    times = read_times(text, np.repeat(cells.chunk_of_row, 2), cells.layout.date_order)
    start = times.micros[_STARTS]
    end = times.micros[_ENDS]

    arrives_first = np.full(len(cells), start_column == "arrived_at")
    if (start_column, end_column) == ("departed_at", "arrived_at"):
        arrives_first = _file_runs_backwards(start, end, end_is_clock, cells.chunk_of_row)
        start, end = np.where(arrives_first, end, start), np.where(arrives_first, start, end)
    if "end_date" not in cells:
        passes_midnight = end_is_clock & (end != NO_TIME) & (end < start)
        end = np.where(passes_midnight, end + DAY_US, end)

    times = times._replace(micros=np.column_stack([start, end]).ravel())
    return _WrittenSpans(times, values.is_empty(start_cells) | values.is_empty(end_cells), arrives_first)


def _whole_times(cells: CellTable, time_column: str, date_column: str) -> tuple[pa.Array, Flags]:
    """A column of times, with dates from another column if the diary has it, and which times were only a clock."""
    if date_column not in cells or date_column == time_column:
        return cells[time_column], np.zeros(len(cells), bool)
    return with_dates(cells[date_column], cells[time_column], minutes_only=True)


def _interleaved(starts: pa.Array, ends: pa.Array) -> pa.Array:
    row = np.arange(len(starts))
    in_turn = np.column_stack([row, row + len(starts)]).ravel()
    return pa.concat_arrays([starts, ends]).take(in_turn)


def _file_runs_backwards(start: Ints, end: Ints, end_is_clock: Flags, file: Ints) -> Flags:
    """For each row, whether most rows of its file end before they start."""
    has_both = (start != NO_TIME) & (end != NO_TIME)
    duration = np.where(has_both, end - start, 0)
    shorter_way_round_the_clock = (duration + DAY_US // 2) % DAY_US - DAY_US // 2
    duration = np.where(end_is_clock, shorter_way_round_the_clock, duration)
    forwards_less_backwards = np.bincount(file, np.sign(duration))
    return forwards_less_backwards[file] < 0


def _spans_in_utc(times: ParsedTimes, cells: CellTable, subject: pa.DictionaryArray) -> tuple[Ints, dict[str, Flags]]:
    """The starts and ends in UTC, and the rows that have each problem at either end."""
    timezone = cells.layout.timezone
    micros, near_fold, problems = in_utc(times, timezone)
    if timezone and near_fold.any():
        subject_number = subject.indices.fill_null(-1).to_numpy()
        track_of_row = cells.chunk_of_row * (len(cells) + 1) + subject_number
        track = np.repeat(track_of_row, 2)
        micros[near_fold] = unfolded(micros[near_fold], track[near_fold], timezone)
        problems["ambiguous_time"] = near_fold & (micros == NO_TIME)
    return micros, {name: _at_either_end(found) for name, found in problems.items()}


def _minutes_later(start: Ints, minutes: Floats) -> Ints:
    is_known = (start != NO_TIME) & (abs(minutes) < _LONGEST_MINUTES)
    duration = np.rint(np.where(is_known, minutes, 0) * MINUTE_US).astype(np.int64)
    return np.where(is_known, start + duration, NO_TIME)
