"""Raw AIS sentences, which pyais decodes. Each report of a position is a record.

A sentence has no date of its own. Its time is in its tag block, in a Gatehouse sentence above it, or before or after
it on its line, where receivers' programs put it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pyais.exceptions import AISBaseException
from pyais.messages import AISSentence, GatehouseSentence, TagBlock

from tripmill.readers.chunks import Row
from tripmill.readers.layouts import Layout

_REPORT_COLUMNS = ("bad_checksum", "subject", "time", "lat", "lon", "speed_knots", "nav_status", "sender")
_PARTICULARS = ("ship_name", "ship_type", "imo", "length_m", "draught_m")
LAYOUT = Layout("ais", columns=(*_REPORT_COLUMNS, *_PARTICULARS), is_ais=True)

_LINE = re.compile(
    r"(?P<before>[^\\!$]*)(?:\\(?P<tags>[^!$]*)\\)?"
    r"(?P<sentence>(?:![A-Z]{2}VD[MO]|\$PGHP,1),[^*]*(?:\*\w\w)?)(?P<after>.*)"
)
_TIME = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}[ T]\d\d?:[\d:.]+(?: ?(?:Z|UTC|[+-][\d:]{2,5}))?|\b\d{10,13}(?:\.\d+)?\b"
)

# Messages are numbered and laid out as in ITU-R M.1371.
_BITS_UP_TO_LATITUDE = {1: 116, 2: 116, 3: 116, 4: 134, 9: 116, 18: 112, 19: 112, 21: 219, 27: 79}
_BITS_UP_TO_MMSI = 38
_POSITION_REPORTS = frozenset(_BITS_UP_TO_LATITUDE)
_STATIC_REPORTS = frozenset({5, 19, 24})
_REPORTS = _POSITION_REPORTS | _STATIC_REPORTS
_LONG_RANGE_REPORT = 27
_UNKNOWN_LONG_RANGE_KNOTS = 63


class _Message(NamedTuple):
    """A message, with the line and the time of its first sentence. One that is damaged has no content."""

    line: int
    time: str | None
    content: Any = None
    """Its sentence, or once that is decoded its fields."""


def rows(lines: Iterable[tuple[int, str]], *, timed_only: bool) -> Iterator[Row]:
    """The positions in some numbered lines, each with what its ship has said of itself.

    A ship gives its name and size in messages of their own. Its latest position is held back until the next one,
    so that such a message is not lost when it comes last.
    """
    held_back: dict[int, Row] = {}
    particulars: dict[int, tuple[object, ...]] = {}
    unknown = (None,) * len(_PARTICULARS)
    for line, time, fields in _messages(lines):
        if timed_only and time is None:
            continue
        if fields is None:
            yield (line, True) + (None,) * (len(LAYOUT.columns) - 1)
            continue
        mmsi = fields.mmsi
        if fields.msg_type in _POSITION_REPORTS:
            if mmsi in held_back:
                yield held_back[mmsi] + particulars.get(mmsi, unknown)
            held_back[mmsi] = _report(line, time, fields)
        if fields.msg_type in _STATIC_REPORTS:
            new_and_old = zip(_particulars(fields), particulars.get(mmsi, unknown), strict=True)
            particulars[mmsi] = tuple(new or old for new, old in new_and_old)
    for mmsi, report in held_back.items():
        yield report + particulars.get(mmsi, unknown)


def _report(line: int, time: str | None, fields: Any) -> Row:
    knots = getattr(fields, "speed", None)
    if fields.msg_type == _LONG_RANGE_REPORT and knots == _UNKNOWN_LONG_RANGE_KNOTS:
        knots = None
    status = getattr(fields, "status", None)
    status_code = None if status is None else int(status)
    return line, False, f"{fields.mmsi:09}", time, fields.lat, fields.lon, knots, status_code, fields.msg_type


def _particulars(fields: Any) -> tuple[object, ...]:
    """The values of `_PARTICULARS`. No kind of message has them all."""
    said = fields.asdict(enum_as_int=True)
    length_m = (said.get("to_bow") or 0) + (said.get("to_stern") or 0)
    return said.get("shipname"), said.get("ship_type"), said.get("imo"), length_m, said.get("draught")


def _messages(lines: Iterable[tuple[int, str]]) -> Iterator[_Message]:
    """The reports of positions and particulars, and the sentences that are damaged."""
    unfinished: dict[object, list[_Message]] = {}
    announced_time = None
    for line, text in lines:
        parts = _LINE.match(text)
        if not parts:
            continue
        raw = parts["sentence"].encode()
        time = announced_time
        announced_time = None
        try:
            if raw.startswith(b"$"):
                announced_time = f"{GatehouseSentence(raw).timestamp}Z"
                continue
            time = _time(parts) or time
            whole = _assembled(_Message(line, time, AISSentence(raw)), unfinished)
            if whole and whole.content.ais_id in _REPORTS:
                yield _Message(whole.line, whole.time, _decoded(whole.content))
        except (AISBaseException, ValueError):
            yield _Message(line, time)


def _assembled(fragment: _Message, unfinished: dict[object, list[_Message]]) -> _Message | None:
    """The message that a sentence completes, if any. A wrong checksum raises `ValueError`."""
    sentence = fragment.content
    if not sentence.is_valid:
        raise ValueError("wrong checksum")
    if sentence.frag_cnt == 1:
        return fragment
    key = (sentence.seq_id, sentence.channel)
    earlier = unfinished.pop(key, [])
    fragments = [*earlier, fragment] if sentence.frag_num > 1 else [fragment]
    if len(fragments) != sentence.frag_num:  # one of them was not received
        return None
    if len(fragments) < sentence.frag_cnt:
        unfinished[key] = fragments
        return None
    whole = sentence.assemble_from_iterable([part.content for part in fragments])
    return _Message(fragments[0].line, fragments[0].time or fragment.time, whole)


def _decoded(sentence: Any) -> Any:
    """The fields of a message. One that ends within its MMSI or its position raises `ValueError`."""
    if len(sentence.bv) < _BITS_UP_TO_LATITUDE.get(sentence.ais_id, _BITS_UP_TO_MMSI):
        raise ValueError("cut short")
    return sentence.decode()


def _time(parts: re.Match[str]) -> str | None:
    """The time on a sentence's line. A tag block whose checksum is wrong raises `ValueError`."""
    for tags in parts["tags"].split("\\\\") if parts["tags"] else ():
        block = TagBlock(tags.encode())
        block.init()
        if not block.is_valid:
            raise ValueError("wrong checksum")
        if block.receiver_timestamp:
            return str(block.receiver_timestamp)
    written = _TIME.search(parts["before"]) or _TIME.search(parts["after"])
    return written[0] if written else None
