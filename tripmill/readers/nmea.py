"""NMEA 0183. Each sentence with a position is a record: GGA, GNS, GLL and RMC."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import pynmea2

from tripmill.errors import InputError
from tripmill.readers.layouts import Layout, Row

NMEA = Layout("nmea", columns=("time", "lat", "lon", "hdop", "satellites", "speed_knots", "valid", "bad_checksum"))
SENTENCE = re.compile(r"\$[A-OQ-Z][A-Z](GGA|GNS|GLL|RMC|ZDA),[^*$\s]*(\*\w\w)?")
_HALF_A_DAY_S = 43_200
_UNMEASURED_QUALITIES = ("0", "7", "8")  # no fix, typed in, simulated
_UNMEASURED_MODES = "NMS"  # the same three. GNS has a letter for each system of satellites


class _Position(NamedTuple):
    line: int
    lat: str | None
    lon: str | None
    valid: bool = True
    damaged: bool = False


@dataclass
class _Epoch:
    """What the sentences of one instant say together."""

    clock_s: float | None = None
    day: date | None = None
    hdop: str | None = None
    satellites: str | None = None
    knots: str | None = None
    positions: list[_Position] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)

    def rows(self, day: date) -> Iterator[Row]:
        time = None if self.clock_s is None else f"{day} {timedelta(seconds=self.clock_s)}"
        valid = None if all(position.valid for position in self.positions) else "no"
        for line, lat, lon, _, damaged in self.positions:
            yield line, None if damaged else time, lat, lon, self.hdop, self.satellites, self.knots, valid, damaged


def rows(blocks: Iterable[str]) -> Iterator[Row]:
    """The positions. Only RMC and ZDA have a date, so the others take that of the nearest one before, or else after."""
    dated: _Epoch | None = None
    waiting: list[_Epoch] = []
    for epoch in _epochs(blocks):
        waiting.append(epoch)
        dated = epoch if epoch.day else dated
        if dated:
            for held in waiting:
                held.day = _day(held, dated)
                yield from held.rows(held.day)
            dated = dated if epoch.clock_s is None else epoch
            waiting.clear()
    if any(epoch.positions for epoch in waiting):
        raise InputError("its positions have no date; set the receiver to log RMC or ZDA sentences too")


def _day(epoch: _Epoch, dated: _Epoch) -> date:
    """The day that brings an epoch closest to a dated one, which carries the date across midnight."""
    assert dated.day
    ahead_s = 0.0 if epoch.clock_s is None or dated.clock_s is None else epoch.clock_s - dated.clock_s
    return epoch.day or dated.day + timedelta(days=(ahead_s < -_HALF_A_DAY_S) - (ahead_s > _HALF_A_DAY_S))


def _epochs(blocks: Iterable[str]) -> Iterator[_Epoch]:
    epoch = _Epoch()
    lines = (line for block in blocks for line in block[:-1].split("\n"))
    for number, line in enumerate(lines, 1):
        if not (found := SENTENCE.search(line)):
            continue
        try:
            sentence = pynmea2.parse(found[0])
        except pynmea2.ParseError:
            if found[1] != "ZDA":
                epoch.positions.append(_Position(number, None, None, damaged=True))
            continue
        kind = sentence.talker + sentence.sentence_type  # one that comes again may be a whole day later
        if (clock_s := _clock_s(sentence)) != epoch.clock_s or kind in epoch.kinds:
            yield epoch
            epoch = _Epoch(clock_s)
        epoch.kinds.add(kind)
        _add(sentence, number, epoch)
    yield epoch


def _clock_s(sentence: pynmea2.TalkerSentence) -> float | None:
    clock = sentence.timestamp  # pynmea2 gives the text itself where it cannot convert it
    if clock is None or isinstance(clock, str):
        return None
    return float(clock.hour * 3600 + clock.minute * 60 + clock.second + round(clock.microsecond, -2) / 1e6)


def _add(sentence: pynmea2.TalkerSentence, line: int, epoch: _Epoch) -> None:
    said = dict(zip(sentence.name_to_idx, sentence.data, strict=False))
    if sentence.sentence_type == "ZDA":
        epoch.day = _zda_day(said) or epoch.day
        return
    has_date = len(said.get("datestamp", "")) == len("ddmmyy")  # one that is cut short would parse as another day
    if said.get("status") == "A" and has_date and isinstance(day := sentence.datestamp, date):
        epoch.day = day  # a receiver with no fix may not know the date yet
    epoch.hdop = said.get("horizontal_dil") or said.get("hdop") or epoch.hdop
    epoch.satellites = said.get("num_sats") or epoch.satellites
    epoch.knots = said.get("spd_over_grnd") or epoch.knots
    if said.get("lat") or said.get("lon"):
        lat, lon = (_degrees(said.get(axis, ""), said.get(f"{axis}_dir", "")) for axis in ("lat", "lon"))
        epoch.positions.append(_Position(line, lat, lon, _is_measured(said, sentence.sentence_type)))


def _is_measured(said: dict[str, str], sentence_type: str) -> bool:
    """Whether the receiver found the position itself, which it may do by dead reckoning."""
    if said.get("status") == "V" or said.get("gps_qual") in _UNMEASURED_QUALITIES:
        return False
    modes = said.get("mode_indicator") or said.get("faa_mode")
    return bool(modes.strip(_UNMEASURED_MODES)) if modes else sentence_type != "GNS"


def _zda_day(said: dict[str, str]) -> date | None:
    try:
        day = date(int(said["year"]), int(said["month"]), int(said["day"]))
        return day if len(said["year"]) == len("yyyy") else None
    except (KeyError, ValueError, OverflowError):
        return None


def _degrees(written: str, hemisphere: str) -> str:
    """`4231.8291` and `N` as `42:31.8291N`. Without its hemisphere, a value is cut short and so unreadable."""
    whole, point, fraction = written.partition(".")
    return f"{whole[:-2] or 0}:{whole[-2:]}{point}{fraction}{hemisphere}" if written and hemisphere else "?"
