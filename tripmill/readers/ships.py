"""What AIS says besides positions, whether a file has the codes of ITU-R M.1371 or words for them."""

import re

import numpy as np
import pyarrow as pa

from tripmill.kernels import Flags, Floats
from tripmill.readers import values
from tripmill.readers.cells import CellTable
from tripmill.readers.columns import comparable

_UNKNOWN_SPEED_MPS = 102.3 * 1852 / 3600
_SPEED_ROUNDING_MPS = 0.04  # less than AIS's step of 0.1 knots
_UNKNOWN_LAT = 91
_UNKNOWN_LON = 181

# An MMSI shows what it belongs to (ITU-R M.585). A table often drops the two zeros with which a station's begins.
_MMSI_OF_NO_SHIP = re.compile(
    r"""
    (00)?[2-7]\d{6}    # a base station
    | 99\d{7}          # an aid to navigation
    | 111\d{6}         # a rescue aircraft
    | 97[024]\d{6}     # a distress beacon
    """,
    re.VERBOSE,
)
# The numbers are those of the messages that only base stations, aircraft and aids to navigation send.
_SENDER_THAT_IS_NO_SHIP = re.compile(r"(4|9|21)$|base|aton|aidto|sarair|searchandrescue|manoverboard|emergency")

_NOT_AVAILABLE = re.compile(r"$|unknown|undefined|notdefined|notavailable|default|(na|nan|null|none)$")
_UNDEFINED_STATUS = 15
_STATUS_OF_CODE = {0: "under_way", 1: "at_anchor", 5: "moored", 8: "under_way"}
_STATUS_OF_WORD = {"anchor": "at_anchor", "moored": "moored", "underway": "under_way"}

# Codes over 1000 are the US Coast Guard's, which MarineCadastre's files have up to 2017.
_CODES_OF_TYPE = {
    "fishing": (30, 1001, 1002),
    "tug": (31, 32, 52, 1023, 1025),
    "dredger": (33,),
    "military": (35,),
    "sailing": (36,),
    "pleasure": (37, 1019),
    "high_speed": range(40, 50),
    "pilot": (50,),
    "rescue": (51,),
    "law_enforcement": (55,),
    "passenger": (*range(60, 70), *range(1012, 1016)),
    "cargo": (*range(70, 80), 1003, 1004, 1016),
    "tanker": (*range(80, 90), 1017, 1024),
}
_TYPE_OF_CODE = {code: ship_type for ship_type, codes in _CODES_OF_TYPE.items() for code in codes}
_WORDS_OF_TYPE = {
    "tanker": "tanker|lng|lpg",
    "passenger": "passenger|ferry|cruise|ropax",
    "cargo": "cargo|container|bulk|freight|carrier|roro|reefer",
    "fishing": "fishing|trawler",
    "tug": "tug|towing|pusher",
    "dredger": "dredg",
    "military": "military",
    "sailing": "sailing",
    "pleasure": "pleasure|yacht|recreational",
    "high_speed": "hsc|highspeed",
    "pilot": "pilot",
    "rescue": "^sar$|rescue",
    "law_enforcement": "lawenforce",
}
"""The first type whose pattern is found in a file's word is the ship's."""


def is_no_ship(cells: CellTable) -> Flags:
    """Which rows of an AIS file come from a base station, an aid to navigation, an aircraft or a beacon."""
    found = np.zeros(len(cells), bool)
    if "subject" in cells:
        found |= values.mask(values.mapped(cells["subject"], _is_mmsi_of_no_ship, pa.bool_()))
    if "sender" in cells:
        found |= values.mask(values.mapped(cells["sender"], _is_sender_no_ship, pa.bool_()))
    return found


def is_unknown_position(lat: Floats, lon: Floats) -> Flags:
    """Which positions are AIS's "not available"."""
    return np.asarray((lat == _UNKNOWN_LAT) | (lon == _UNKNOWN_LON))


def is_unknown_speed(speed_mps: Floats, cells: CellTable) -> Flags:
    """Which speeds are AIS's "not available". A table of knots may be AIS even if its ids are no MMSIs."""
    may_be_ais = cells.layout.is_ais or "speed_knots" in cells
    return np.asarray(may_be_ais & (abs(speed_mps - _UNKNOWN_SPEED_MPS) < _SPEED_ROUNDING_MPS))


def ship_words(cells: CellTable) -> dict[str, pa.DictionaryArray]:
    """Those of `nav_status`, `ship_name`, `ship_type` and `imo` that the cells have. "Not available" is null."""
    meanings = {"nav_status": _status, "ship_name": _name, "ship_type": _type, "imo": _imo}
    return {column: values.reworded(cells[column], meaning) for column, meaning in meanings.items() if column in cells}


def _is_mmsi_of_no_ship(mmsi: str) -> bool:
    return bool(_MMSI_OF_NO_SHIP.fullmatch(mmsi.strip()))


def _is_sender_no_ship(sender: str) -> bool:
    return bool(_SENDER_THAT_IS_NO_SHIP.match(comparable(sender)))


def _code(word: str) -> int | None:
    """The number in a cell such as `70`, `70.0` or `70 - Cargo`."""
    number = re.match(r"-?\d{1,9}\b", word)
    return int(number[0]) if number else None


def _status(word: str) -> str | None:
    code = _code(word)
    if code is not None:
        return _STATUS_OF_CODE.get(code, "other") if 0 <= code < _UNDEFINED_STATUS else None
    word = comparable(word)
    if _NOT_AVAILABLE.match(word):
        return None
    return next((status for part, status in _STATUS_OF_WORD.items() if part in word), "other")


def _type(word: str) -> str | None:
    code = _code(word)
    if code is not None:
        return _TYPE_OF_CODE.get(code, "other") if code > 0 else None
    word = comparable(word)
    if _NOT_AVAILABLE.match(word):
        return None
    return next((ship_type for ship_type, pattern in _WORDS_OF_TYPE.items() if re.search(pattern, word)), "other")


def _name(word: str) -> str | None:
    name = word.rstrip("@ ")  # AIS pads a name with @
    return None if comparable(name) in ("", "unknown", "notavailable", "null") else name


def _imo(word: str) -> str | None:
    number = re.fullmatch(r"(?i:IMO)?\s*0*([1-9]\d{6})(\.0)?", word)
    return number[1] if number else None
