"""NMEA 0183. Each sentence with a position is a record: GGA, GNS, GLL and RMC.

A receiver writes several sentences for each instant, which it calls an *epoch*.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import pynmea2

from tripmill.errors import InputError
from tripmill.readers.chunks import Row
from tripmill.readers.layouts import Layout

LAYOUT = Layout("nmea", columns=("time", "lat", "lon", "hdop", "satellites", "speed_knots", "valid", "bad_checksum"))

# The first two letters name the talker, such as BeiDou or a ship's bridge. A P begins a maker's own sentence.
_SENTENCE = re.compile(r"\$[A-OQ-Z][A-Z](?P<type>GGA|GNS|GLL|RMC|ZDA),[^*$\s]*(\*\w\w)?")
_DAY_S = 86_400
_OUT_OF_ORDER_S = 600  # a clock that steps back by less than this is a late sentence, and not the next day
_MOST_UNDATED = 100_000  # no more epochs than this wait in memory for a later date
_FORWARDS = 1
_BACKWARDS = -1
_UNMEASURED_QUALITIES = ("0", "7", "8")  # no fix, typed in, simulated
_UNMEASURED_MODES = "NMS"  # the same three
_UNREADABLE = "?"


class _SentencePosition(NamedTuple):
    line: int
    lat: str | None = None
    lon: str | None = None
    is_measured: bool = True
    is_damaged: bool = False


@dataclass
class _Epoch:
    """What the sentences of one instant say together."""

    clock_s: float | None = None
    day: date | None = None
    hdop: str | None = None
    satellites: str | None = None
    knots: str | None = None
    positions: list[_SentencePosition] = field(default_factory=list)
    addresses: set[str] = field(default_factory=set)
    """The talker and type of each sentence, such as GPRMC."""

    def rows(self) -> Iterator[Row]:
        """A row for each position. If one sentence says that the receiver had no fix, that holds for them all."""
        time = None if self.clock_s is None else f"{self.day} {timedelta(seconds=self.clock_s)}"
        valid = None if all(position.is_measured for position in self.positions) else "no"
        for line, lat, lon, _, is_damaged in self.positions:
            own_time = None if is_damaged else time
            yield line, own_time, lat, lon, self.hdop, self.satellites, self.knots, valid, is_damaged


def rows(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    """The positions in some numbered lines.

    Only RMC and ZDA have a date. Where the epochs between two dates have a break in their clocks, those before
    the longest break follow on from the earlier date, and the others lead up to the later one.
    """
    earlier: _Epoch | None = None
    undated: list[_Epoch] = []
    for epoch in _epochs(lines):
        if epoch.clock_s is None:
            yield from epoch.rows()
        elif epoch.day:
            if undated:
                following = _before_longest_break([earlier, *undated, epoch]) if earlier else 0
                _carry_date([earlier, *undated[:following]] if earlier else [], _FORWARDS)
                _carry_date([epoch, *reversed(undated[following:])], _BACKWARDS)
            for dated in (*undated, epoch):
                yield from dated.rows()
            earlier = epoch
            undated = []
        else:
            undated.append(epoch)
            if earlier and len(undated) > _MOST_UNDATED:
                yield from _following_on(earlier, undated)
                earlier = epoch
                undated = []
    if earlier:
        yield from _following_on(earlier, undated)
    elif any(epoch.positions for epoch in undated):
        raise InputError("its positions have no date; set the receiver to log RMC or ZDA sentences too")


def _following_on(earlier: _Epoch, undated: list[_Epoch]) -> Iterator[Row]:
    _carry_date([earlier, *undated], _FORWARDS)
    for epoch in undated:
        yield from epoch.rows()


def _before_longest_break(epochs: list[_Epoch]) -> int:
    """How many epochs come between the first one and the longest step of their clocks."""
    steps_s = [_step_s(one, next_) for one, next_ in pairwise(epochs)]
    return steps_s.index(max(steps_s))


def _carry_date(epochs: list[_Epoch], direction: int) -> None:
    """Give each epoch after the first its date, across midnight. They are in order of time, or against it."""
    for known, epoch in pairwise(epochs):
        assert known.day
        assert known.clock_s is not None
        step_s = _step_s(known, epoch) if direction == _FORWARDS else -_step_s(epoch, known)
        epoch.day = known.day + timedelta(days=(round(known.clock_s + step_s, 3)) // _DAY_S)


def _step_s(earlier: _Epoch, later: _Epoch) -> float:
    """The time from one clock to the next, which is less than a day."""
    assert earlier.clock_s is not None
    assert later.clock_s is not None
    return (later.clock_s - earlier.clock_s + _OUT_OF_ORDER_S) % _DAY_S - _OUT_OF_ORDER_S


def _epochs(lines: Iterable[tuple[int, str]]) -> Iterator[_Epoch]:
    epoch = _Epoch()
    for number, line in lines:
        match = _SENTENCE.search(line)
        if not match:
            continue
        try:
            sentence = pynmea2.parse(match[0])
        except pynmea2.ParseError:
            if match["type"] != "ZDA":
                epoch.positions.append(_SentencePosition(number, is_damaged=True))
            continue
        clock_s = _clock_s(sentence)
        address = sentence.talker + sentence.sentence_type
        # A sentence that comes again with the same clock may be a whole day later.
        if clock_s != epoch.clock_s or address in epoch.addresses:
            yield epoch
            epoch = _Epoch(clock_s)
        epoch.addresses.add(address)
        _add_sentence(sentence, number, epoch)
    yield epoch


def _clock_s(sentence: pynmea2.TalkerSentence) -> float | None:
    """The seconds since midnight."""
    clock = sentence.timestamp
    if clock is None or isinstance(clock, str):  # pynmea2 gives the text itself where it cannot convert it
        return None
    fraction_s = round(clock.microsecond, -2) / 1e6  # pynmea2's own conversion can be a microsecond short
    return float(clock.hour * 3600 + clock.minute * 60 + clock.second + fraction_s)


def _add_sentence(sentence: pynmea2.TalkerSentence, line: int, epoch: _Epoch) -> None:
    fields = dict(zip(sentence.name_to_idx, sentence.data, strict=False))
    if sentence.sentence_type == "ZDA":
        epoch.day = _zda_day(fields) or epoch.day
        return
    epoch.day = _rmc_day(sentence, fields) or epoch.day
    epoch.hdop = fields.get("horizontal_dil") or fields.get("hdop") or epoch.hdop
    epoch.satellites = fields.get("num_sats") or epoch.satellites
    epoch.knots = fields.get("spd_over_grnd") or epoch.knots
    if fields.get("lat") or fields.get("lon"):
        lat = _degrees(fields.get("lat"), fields.get("lat_dir"))
        lon = _degrees(fields.get("lon"), fields.get("lon_dir"))
        epoch.positions.append(_SentencePosition(line, lat, lon, _is_measured(fields, sentence.sentence_type)))


def _is_measured(fields: dict[str, str], sentence_type: str) -> bool:
    """Whether the receiver found the position itself, which it may do by dead reckoning."""
    if fields.get("status") == "V" or fields.get("gps_qual") in _UNMEASURED_QUALITIES:
        return False
    modes = fields.get("mode_indicator") or fields.get("faa_mode")  # GNS has a letter for each system of satellites
    if not modes:
        return sentence_type != "GNS"  # only GNS must state its mode
    return any(mode not in _UNMEASURED_MODES for mode in modes)


def _rmc_day(sentence: pynmea2.TalkerSentence, fields: dict[str, str]) -> date | None:
    if fields.get("status") != "A":  # a receiver with no fix may not know the date yet
        return None
    if len(fields.get("datestamp", "")) != len("ddmmyy"):  # a date that is cut short would parse as another day
        return None
    day = sentence.datestamp
    return day if isinstance(day, date) else None


def _zda_day(fields: dict[str, str]) -> date | None:
    if len(fields.get("year", "")) != len("yyyy"):
        return None
    try:
        return date(int(fields["year"]), int(fields["month"]), int(fields["day"]))
    except (ValueError, OverflowError):
        return None


def _degrees(written: str | None, hemisphere: str | None) -> str:
    """`4231.8291` and `N` as `42:31.8291N`. A value without its hemisphere has been cut short, and is unreadable."""
    if not written or not hemisphere:
        return _UNREADABLE
    whole, point, fraction = written.partition(".")
    degrees = whole[:-2] or "0"
    minutes = whole[-2:] + point + fraction
    return f"{degrees}:{minutes}{hemisphere}"
