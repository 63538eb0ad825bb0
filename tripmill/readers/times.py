"""Times as files write them: ISO 8601, other dates with a clock, epochs and spreadsheet serials."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats, Ints
from tripmill.readers import dates
from tripmill.readers.values import cast_or_none, groups, mask, or_zero, plain_numbers, tidied
from tripmill.settings.input import DateOrder

NO_TIME = np.iinfo(np.int64).min  # NumPy's NaT
HOUR_US = 3_600_000_000
DAY_US = 24 * HOUR_US
_SHORTEST_ISO = len("2024-01-31 10:00")  # a date alone is no time
_EPOCHS_S = (315_532_800, 4_102_444_800)  # 1980 to 2100; these spans do not overlap from one unit to the next
_YEARS_US = np.array(["0001", "10000"], "datetime64[us]").astype(np.int64)  # what Python's datetime can hold

_DATE_AND_HOUR = r"^(?P<date>.*\d)(?:[\s_.]+|T|日\s*)(?P<early_half>上午|下午|)\s*(?P<hour>\d\d?)$"
_REST_OF_CLOCK = (
    r"^(?P<minute>[0-5]\d)(?::(?P<second>(?:[0-5]\d|60))(?:\.(?P<fraction>\d{1,6})\d*)?)?\s*(?P<half>[AP]|)(?:\.?M\.?)?"
    r"\s*(?P<utc>Z|UTC|GMT|)\s*(?:(?P<sign>[+-])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d|))?(?:\s*UTC|\[.+\])?$"
)
_CLOCK_WITHOUT_COLONS = r"^(\d{8}|.*\d[T _])(\d\d)(\d\d)(\d\d)((?:\.\d+)?\s*(?:Z|[+-]\d+)?)$"


class Times(NamedTuple):
    """Microseconds since 1970: in UTC, or else `on_wall_clock`. They are `NO_TIME` where a cell was not understood."""

    micros: Ints
    on_wall_clock: Flags
    doubtful_date: Flags
    depends_on_order: Flags


def read_times(cells: pa.Array, owner: Ints, order: DateOrder | None) -> Times:
    """Read a column of times. `owner` numbers the file of each, since a file's dates explain one another."""
    typed = cells if pa.types.is_timestamp(cells.type) else _as_iso(cells := pc.ascii_trim_whitespace(cells))
    if typed is not None:
        micros = (
            typed.cast(pa.timestamp("us", typed.type.tz), safe=False).cast(pa.int64()).fill_null(NO_TIME).to_numpy()
        )
        micros = np.where((micros < _YEARS_US[0]) | (micros >= _YEARS_US[1]), NO_TIME, micros)
        return Times(micros, np.full(len(cells), typed.type.tz is None), *np.zeros((2, len(cells)), bool))
    times = _counted(plain_numbers(cells), owner)
    if (written := (times.micros == NO_TIME) & mask(cells.is_valid())).any():
        for whole, part in zip(times, _written(cells.filter(written), owner[written], order), strict=True):
            whole[written] = part
    return times


def joined(date: pa.Array, time: pa.Array, *, minutes_only: bool = False) -> tuple[pa.Array, Flags]:
    """Times with their dates put before those that are only a clock, and which those are.

    A clock may lack its colons: 63821 is 06:38:21, and with `minutes_only` 830 is 08:30.
    """
    if pa.types.is_timestamp(time.type):
        return time, np.zeros(len(time), bool)
    time = pc.ascii_trim_whitespace(time)
    colon = pc.find_substring(time, ":").fill_null(0).to_numpy()
    if (colon < 0).any():
        time = pc.replace_substring_regex(time, r"^(\d\d?)(\d\d)(\d\d(?:\.\d+)?)$", r"\1:\2:\3")
        time = pc.replace_substring_regex(time, r"^(\d\d?)[.h]?(\d\d)$", r"\1:\2") if minutes_only else time
        colon = pc.find_substring(time, ":").fill_null(0).to_numpy()
    days = date.cast(pa.string()).dictionary_encode()
    day = pc.replace_substring_regex(pc.ascii_trim_whitespace(days.dictionary), r"[ T]0?0:00(:00(\.0+)?)?$", "")
    is_clock = (colon == 1) | (colon == 2)
    whole = pc.binary_join_element_wise(day.take(days.indices), time, " ")
    return whole if is_clock.all() else pc.if_else(is_clock, whole, time), is_clock


def _as_iso(text: pa.Array) -> pa.Array | None:
    if (pc.min(pc.binary_length(text)).as_py() or _SHORTEST_ISO) < _SHORTEST_ISO:
        return None
    plain = cast_or_none(text, pa.timestamp("us"))
    return cast_or_none(text, pa.timestamp("us", "UTC")) if plain is None else plain


def _counted(numbers: Floats, owner: Ints) -> Times:
    """Epochs in any unit from seconds to nanoseconds, and spreadsheet serials.

    Seconds since midnight or since a start look like serials. Unlike those, they are round or reach below 1990.
    """
    micros = np.full(len(numbers), NO_TIME)
    for per_second in (1, 1e3, 1e6, 1e9):
        here = (numbers >= _EPOCHS_S[0] * per_second) & (numbers < _EPOCHS_S[1] * per_second)
        micros[here] = np.rint(numbers[here] * (1e6 / per_second))
    serial = (numbers >= dates.SERIALS[0]) & (numbers <= dates.SERIALS[1])
    if serial.any():
        fine = abs(numbers[serial] - numbers[serial].round(3)) > 1e-8
        serial &= np.isin(owner, owner[serial][fine]) & ~np.isin(
            owner, owner[(numbers > 0) & (numbers < dates.SERIALS[0])]
        )
        micros[serial] = np.rint((numbers[serial] - dates.SERIAL_OF_1970) * 8_640_000) * 10_000  # they hold no finer
    return Times(micros, serial, *np.zeros((2, len(numbers)), bool))


def _written(text: pa.Array, owner: Ints, order: DateOrder | None) -> Times:
    """A date and a clock. Cut at the first colon, both halves repeat, so few have to be parsed."""
    before, after = _halves(text)
    head, tail = groups(tidied(before.dictionary), _DATE_AND_HOUR), groups(tidied(after.dictionary), _REST_OF_CLOCK)
    at_head, at_tail = before.indices.to_numpy(), after.indices.to_numpy()
    day, doubtful, depends = _days(head["date"], at_head, owner, order)
    hour = _hours(
        plain_numbers(head["hour"])[at_head], _half(head["early_half"])[at_head] + _half(tail["half"])[at_tail]
    )
    offset_s = (or_zero(tail["hours"]) * 3600 + or_zero(tail["minutes"]) * 60) * np.where(
        mask(pc.equal(tail["sign"], "-")), -1, 1
    )
    past_hour_s = or_zero(tail["minute"]) * 60 + or_zero(tail["second"]) - offset_s
    past_hour_us = past_hour_s * 1e6 + plain_numbers(pc.utf8_rpad(tail["fraction"], 6, "0"))
    micros = day * DAY_US + hour * HOUR_US + past_hour_us[at_tail]
    on_wall_clock = mask(pc.and_(pc.equal(tail["utc"], ""), pc.equal(tail["sign"], "")))[at_tail]
    return Times(np.where(np.isnan(micros), NO_TIME, micros).astype(np.int64), on_wall_clock, doubtful, depends)


def date_readings(cells: pa.Array) -> Floats:
    """The `dates.readings` of each distinct date in a column of dates or times."""
    text = tidied(pc.unique(pc.replace_substring_regex(cells.drop_null(), r"[ T_]+\d\d?:.*", "")))
    return np.array([dates.readings(date) for date in text.to_pylist()]).reshape(-1, len(dates.ORDERS))


def _halves(text: pa.Array) -> tuple[pa.DictionaryArray, pa.DictionaryArray]:
    if (colonless := pc.invert(pc.match_substring(text, ":"))).true_count:
        mended = pc.replace_substring_regex(tidied(text.filter(colonless)), _CLOCK_WITHOUT_COLONS, r"\1 \2:\3:\4\5")
        mended = pc.replace_substring(mended, "T ", " ")
        text = pc.replace_with_mask(text, colonless, pc.if_else(pc.match_substring(mended, ":"), mended, ":"))
    halves = pc.split_pattern(text, ":", max_splits=1)
    return pc.list_element(halves, 0).dictionary_encode(), pc.list_element(halves, 1).dictionary_encode()


def _days(written: pa.Array, at: Ints, owner: Ints, order: DateOrder | None) -> tuple[Floats, Flags, Flags]:
    """The day of each row, whose date is `written[at]`, and whether it is in doubt."""
    readings = np.array([dates.readings(date or "") for date in written.to_pylist()])
    pairs = pa.array(owner * len(written) + at).dictionary_encode()
    file, date = np.divmod(pairs.dictionary.to_numpy(), len(written))
    day, doubtful = dates.settled(readings[date], file, order)
    depends = dates.differ_by_order(readings[date]) if order else doubtful
    rows = pairs.indices.to_numpy()
    return day[rows], doubtful[rows], depends[rows]


def _half(words: pa.Array) -> Ints:
    """1 before noon, 2 after it, and 0 on a 24-hour clock."""
    return mask(pc.is_in(words, pa.array(["A", "上午"]))) + 2 * mask(pc.is_in(words, pa.array(["P", "下午"])))


def _hours(hour: Floats, half: Ints) -> Floats:
    """Hours since midnight. Diaries and timetables end a day at 24:00."""
    return np.where(
        half == 0, np.where(hour <= 24, hour, np.nan), np.where(hour <= 12, hour % 12 + 12 * (half - 1), np.nan)
    )
