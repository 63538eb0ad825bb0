"""Times as files write them: ISO 8601, other dates with a clock, epochs and spreadsheet serials."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats, Ints
from tripmill.readers import dates, values
from tripmill.settings.input import DateOrder

NO_TIME = np.iinfo(np.int64).min  # NumPy's NaT
MINUTE_US = 60_000_000
HOUR_US = 60 * MINUTE_US
DAY_US = 24 * HOUR_US

_SHORTEST_ISO = len("2024-01-31 10:00")  # a date alone is no time
_YEAR_1_US, _YEAR_10000_US = np.array(["0001", "10000"], "datetime64[us]").astype(np.int64)  # Python's own bounds

# Between these years, an epoch's size shows whether it counts seconds, milliseconds or a finer unit.
_EPOCH_OF_1980_S = 315_532_800
_EPOCH_OF_2100_S = 4_102_444_800

_SERIAL_STEP_US = 10_000  # spreadsheets often write a serial number no finer than to a hundredth of a second
_MAX_EARLY_SERIAL_SHARE = 0.1  # a few serial numbers from before 1990 are stray dates

_DATE_AND_HOUR = r"^(?P<date>.*\d)(?:[\s_.]+|T|日\s*)(?P<half>上午|下午|)\s*(?P<hour>\d\d?)$"
_REST_OF_CLOCK = (
    r"^(?P<minute>[0-5]\d)"
    r"(?::(?P<second>(?:[0-5]\d|60))(?:\.(?P<fraction>\d{1,6})\d*)?)?"
    r"\s*(?P<half>[AP]|)(?:\.?M\.?)?"
    r"\s*(?P<utc>Z|UTC|GMT|)"
    r"\s*(?:(?P<offset_sign>[+-])(?P<offset_hours>[01]?\d):?(?P<offset_minutes>[0-5]\d|))?"
    r"(?:\s*UTC|\[.+\])?$"
)
_CLOCK_WITHOUT_COLONS = r"^(\d{8}|.*\d[T _])(\d\d)(\d\d)(\d\d)((?:\.\d+)?\s*(?:Z|[+-]\d+)?)$"


class ParsedTimes(NamedTuple):
    """A column of times as they were written, before any time zone is applied."""

    micros: Ints
    """Microseconds since 1970, or `NO_TIME` where a cell was not understood."""
    is_local: Flags
    """Which times carry no zone. The others are in UTC."""
    is_ambiguous_date: Flags
    """Which times are `NO_TIME` because the order of their day and month is not known."""
    depends_on_date_order: Flags
    """Which times took their date from the order that was given, or need one to be given."""


def read_times(cells: pa.Array, file: Ints, order: DateOrder | None) -> ParsedTimes:
    """Read a column of times. `file` numbers the file of each, since one date can settle how its file writes them."""
    if pa.types.is_timestamp(cells.type):
        return _from_timestamps(cells)
    text = pc.ascii_trim_whitespace(cells)
    timestamps = _cast_if_all_iso(text)
    if timestamps is not None:
        return _from_timestamps(timestamps)
    times = _from_numbers(values.plain_numbers(text), file)
    is_left = (times.micros == NO_TIME) & ~values.is_empty(text)
    if is_left.any():
        others = _from_dates_and_clocks(text.filter(is_left), file[is_left], order)
        for column, of_others in zip(times, others, strict=True):
            column[is_left] = of_others
    return times


def with_dates(date: pa.Array, time: pa.Array, *, minutes_only: bool = False) -> tuple[pa.Array, Flags]:
    """Put the date before each time that is only a clock. Returns the whole times, and which were only a clock.

    A clock may lack its colons: 63821 is 06:38:21, and with `minutes_only` 830 is 08:30.
    """
    if pa.types.is_timestamp(time.type):
        return time, np.zeros(len(time), bool)
    time = pc.ascii_trim_whitespace(time)
    colon = _first_colon(time)
    if (colon < 0).any():
        time = pc.replace_substring_regex(time, r"^(\d\d?)(\d\d)(\d\d(?:\.\d+)?)$", r"\1:\2:\3")
        if minutes_only:
            time = pc.replace_substring_regex(time, r"^(\d\d?)[.h]?(\d\d)$", r"\1:\2")
        colon = _first_colon(time)
    is_clock = (colon == 1) | (colon == 2)
    whole = pc.binary_join_element_wise(_without_midnight(date), time, " ")
    if not is_clock.all():
        whole = pc.if_else(is_clock, whole, time)
    return whole, is_clock


def date_readings(cells: pa.Array) -> Floats:
    """The readings of each distinct date in a column of dates or times. `dates` explains readings."""
    without_clocks = pc.replace_substring_regex(cells.drop_null(), r"[ T_]+\d\d?:.*", "")
    return dates.readings_of(values.normalised(pc.unique(without_clocks)).to_pylist())


def serials_from_1904(text: pa.Array) -> pa.Array:
    """Times in which each serial number that counts from 1904 has become one that counts from 1899."""
    serial = values.plain_numbers(text) + dates.SERIAL_OF_1904
    is_serial = (serial >= dates.SERIAL_OF_1990) & (serial <= dates.SERIAL_OF_2050)
    return pc.if_else(is_serial, pa.array(serial).cast(pa.string()), text)


def _first_colon(text: pa.Array) -> Ints:
    """Where each cell has its first colon: -1 if it has none, and 0 if it is empty."""
    place: Ints = pc.find_substring(text, ":").fill_null(0).to_numpy()
    return place


def _without_midnight(date: pa.Array) -> pa.Array:
    """Dates as text, without the 00:00:00 that spreadsheets and databases add to them."""
    encoded = date.cast(pa.string()).dictionary_encode()
    distinct = pc.ascii_trim_whitespace(encoded.dictionary)
    return pc.replace_substring_regex(distinct, r"[ T]0?0:00(:00(\.0+)?)?$", "").take(encoded.indices)


def _with_certain_dates(micros: Ints, is_local: Flags) -> ParsedTimes:
    return ParsedTimes(micros, is_local, np.zeros(len(micros), bool), np.zeros(len(micros), bool))


def _cast_if_all_iso(text: pa.Array) -> pa.Array | None:
    """The text as timestamps, if it is ISO 8601 throughout and has a zone in every cell or in none."""
    shortest = pc.min(pc.binary_length(text)).as_py()
    if shortest and shortest < _SHORTEST_ISO:
        return None
    local = values.cast_or_none(text, pa.timestamp("us"))
    if local is not None:
        return local
    return values.cast_or_none(text, pa.timestamp("us", "UTC"))


def _from_timestamps(timestamps: pa.Array) -> ParsedTimes:
    zone = timestamps.type.tz
    in_micros = timestamps.cast(pa.timestamp("us", zone), safe=False)
    micros = in_micros.cast(pa.int64()).fill_null(NO_TIME).to_numpy()
    can_be_shown = (micros >= _YEAR_1_US) & (micros < _YEAR_10000_US)
    return _with_certain_dates(np.where(can_be_shown, micros, NO_TIME), np.full(len(micros), zone is None))


def _from_numbers(numbers: Floats, file: Ints) -> ParsedTimes:
    """Epochs in any unit from seconds to nanoseconds, which are in UTC, and serial numbers, which are local."""
    micros = np.full(len(numbers), NO_TIME)
    for per_second in (1, 1e3, 1e6, 1e9):
        in_this_unit = (numbers >= _EPOCH_OF_1980_S * per_second) & (numbers < _EPOCH_OF_2100_S * per_second)
        micros[in_this_unit] = np.rint(numbers[in_this_unit] * (1e6 / per_second))
    is_serial = _is_serial(numbers, file)
    days = numbers[is_serial] - dates.SERIAL_OF_1970
    micros[is_serial] = np.rint(days * (DAY_US // _SERIAL_STEP_US)) * _SERIAL_STEP_US
    return _with_certain_dates(micros, is_serial)


def _is_serial(numbers: Floats, file: Ints) -> Flags:
    """Which numbers are a spreadsheet's serial numbers.

    Seconds since midnight, or since a start, can be of the same size. A file of those shows itself
    by having no more than three decimals, or by having many numbers that are too small.
    """
    has_the_size = (numbers >= dates.SERIAL_OF_1990) & (numbers <= dates.SERIAL_OF_2050)
    if not has_the_size.any():
        return has_the_size
    candidates = numbers[has_the_size]
    has_many_decimals = abs(candidates - candidates.round(3)) > 1e-8
    files_with_many_decimals = file[has_the_size][has_many_decimals]
    is_too_small = (numbers > 0) & (numbers < dates.SERIAL_OF_1990)
    has_few_too_small = np.bincount(file, is_too_small) <= _MAX_EARLY_SERIAL_SHARE * np.bincount(file)
    return has_the_size & np.isin(file, files_with_many_decimals) & has_few_too_small[file]


def _from_dates_and_clocks(text: pa.Array, file: Ints, order: DateOrder | None) -> ParsedTimes:
    """Times such as `1/31/2024 10:05:09 PM`.

    Each is split at its first colon into a head, `1/31/2024 10`, and a tail, `05:09 PM`. Heads and tails
    repeat, so only the few distinct ones have to be parsed.
    """
    heads, tails = _split_at_first_colon(text)
    head = values.groups(values.normalised(heads.dictionary), _DATE_AND_HOUR)
    tail = values.groups(values.normalised(tails.dictionary), _REST_OF_CLOCK)
    head_of_row = heads.indices.to_numpy()
    tail_of_row = tails.indices.to_numpy()

    readings = dates.readings_of(date or "" for date in head["date"].to_pylist())
    if order:
        day = readings[head_of_row, dates.ORDERS.index(order)]
        is_ambiguous = np.zeros(len(text), bool)
        depends_on_order = dates.differ_by_order(readings)[head_of_row]
    else:
        day, is_ambiguous = _days_by_own_file(readings, head_of_row, file)
        depends_on_order = is_ambiguous

    is_am = values.equals(head["half"], "上午")[head_of_row] | values.equals(tail["half"], "A")[tail_of_row]
    is_pm = values.equals(head["half"], "下午")[head_of_row] | values.equals(tail["half"], "P")[tail_of_row]
    hour = _hours_since_midnight(values.plain_numbers(head["hour"])[head_of_row], is_am, is_pm)

    micros = day * DAY_US + hour * HOUR_US + _micros_past_the_hour(tail)[tail_of_row]
    micros = np.where(np.isnan(micros), NO_TIME, micros).astype(np.int64)
    has_no_zone = values.equals(tail["utc"], "") & values.equals(tail["offset_sign"], "")
    return ParsedTimes(micros, has_no_zone[tail_of_row], is_ambiguous, depends_on_order)


def _split_at_first_colon(text: pa.Array) -> tuple[pa.DictionaryArray, pa.DictionaryArray]:
    lacks_colon = pc.invert(pc.match_substring(text, ":"))
    if lacks_colon.true_count:
        text = pc.replace_with_mask(text, lacks_colon, _with_colons(text.filter(lacks_colon)))
    halves = pc.split_pattern(text, ":", max_splits=1)
    heads = pc.list_element(halves, 0).dictionary_encode()
    tails = pc.list_element(halves, 1).dictionary_encode()
    return heads, tails


def _with_colons(text: pa.Array) -> pa.Array:
    """`20240131T100509` as `20240131 10:05:09`. Any other text becomes a lone colon, which parses as no time."""
    text = pc.replace_substring_regex(values.normalised(text), _CLOCK_WITHOUT_COLONS, r"\1 \2:\3:\4\5")
    text = pc.replace_substring(text, "T ", " ")
    return pc.if_else(pc.match_substring(text, ":"), text, ":")


def _days_by_own_file(readings: Floats, head_of_row: Ints, file: Ints) -> tuple[Floats, Flags]:
    """Each row's day and whether it is ambiguous, worked out once for each pair of a file and a head."""
    pairs = pa.array(file * len(readings) + head_of_row).dictionary_encode()
    file_of_pair, head_of_pair = np.divmod(pairs.dictionary.to_numpy(), len(readings))
    day, is_ambiguous = dates.days_by_own_file(readings[head_of_pair], file_of_pair)
    pair_of_row = pairs.indices.to_numpy()
    return day[pair_of_row], is_ambiguous[pair_of_row]


def _hours_since_midnight(hour: Floats, is_am: Flags, is_pm: Flags) -> Floats:
    """The hour on a 24-hour clock, or NaN if it is impossible. Diaries and timetables end a day at 24:00."""
    by_24_hours = np.where(hour <= 24, hour, np.nan)
    has_half = is_am | is_pm
    if not has_half.any():
        return by_24_hours
    by_12_hours = np.where(hour <= 12, hour % 12 + 12 * is_pm, np.nan)
    return np.where(has_half, by_12_hours, by_24_hours)


def _micros_past_the_hour(tail: dict[str, pa.Array]) -> Floats:
    """The minutes and seconds of each tail, less its offset from UTC."""
    clock_s = values.number_or_zero(tail["minute"]) * 60 + values.number_or_zero(tail["second"])
    offset_s = values.number_or_zero(tail["offset_hours"]) * 3600 + values.number_or_zero(tail["offset_minutes"]) * 60
    offset_s = np.where(values.equals(tail["offset_sign"], "-"), -offset_s, offset_s)
    fraction_us = values.plain_numbers(pc.utf8_rpad(tail["fraction"], 6, "0"))
    return (clock_s - offset_s) * 1e6 + fraction_us
