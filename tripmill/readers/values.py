"""Cells as numbers, degrees, words and flags. A cell that cannot be read gives NaN or null, never an error."""

import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats
from tripmill.readers.columns import key

_UNSIGNED = r"(?:\d+\.?\d*|\.\d+)"
_NUMBER = rf"[+-]?{_UNSIGNED}(?:[eE][+-]?\d{{1,3}})?"
_SPACES = ' \t\n\r"\u00a0\u3000\u200b'
_TRIAL_ROWS = 16  # a cast that fails is slow, so it is tried on a few rows first


def mask(flags: pa.Array) -> Flags:
    """Arrow's booleans as NumPy's, with null as false."""
    values: Flags = flags.fill_null(False).to_numpy(zero_copy_only=False)
    return values


def cast_or_none(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """The cells in another type, if Arrow can convert them all."""
    try:
        cells[:_TRIAL_ROWS].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def plain_numbers(cells: pa.Array) -> Floats:
    """The cells that hold just a number, as computers write it."""
    numbers = cast_or_none(cells, pa.float64())
    if numbers is None:
        text = pc.ascii_trim_whitespace(cells)
        numbers = pc.if_else(pc.match_substring_regex(text, f"^{_NUMBER}$"), text, None).cast(pa.float64())
    values: Floats = numbers.to_numpy(zero_copy_only=False)
    return values


def tidied(text: pa.Array) -> pa.Array:
    """Text in capitals, with the usual digits and minus sign, and a point for a decimal comma."""
    text = pc.utf8_upper(pc.utf8_trim(pc.utf8_normalize(text, "NFKC"), _SPACES))
    return pc.replace_substring(pc.replace_substring(text, "\u2212", "-"), ",", ".")


def groups(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """The named groups of a pattern in each cell: null where it does not match, and "" for an optional group."""
    found = pc.extract_regex(text, pattern)
    return dict(zip(found.type.names, found.flatten(), strict=True))


def or_zero(digits: pa.Array) -> Floats:
    """An optional group of digits as a number."""
    return plain_numbers(pc.if_else(pc.equal(digits, ""), "0", digits))


def measures(cells: pa.Array) -> Floats:
    """Numbers that may be followed by a unit or a remark, as in `16.1 km/h` or `7(9)`."""

    def leading(text: pa.Array) -> Floats:
        return plain_numbers(groups(tidied(text), rf"^(?P<number>{_NUMBER})\s*(?:[A-Z(].*)?$")["number"])

    return _numbers(cells, leading)


def degrees(cells: pa.Array, hemispheres: str) -> Floats:
    """Coordinates, also with a letter of `hemispheres` (`NS` or `EW`) or in minutes and seconds."""
    return _numbers(cells, lambda text: _written_degrees(text, hemispheres))


def _numbers(cells: pa.Array, read_others: Callable[[pa.Array], Floats]) -> Floats:
    if not pa.types.is_floating(cells.type):
        cells = pc.ascii_trim_whitespace(cells)
    values = plain_numbers(cells)
    others = ~np.isfinite(values)
    if others.any():
        values = np.where(others, np.nan, values)
        if (others := others & mask(cells.is_valid())).any():
            distinct = cells.filter(others).cast(pa.string()).dictionary_encode()
            values[others] = read_others(distinct.dictionary)[distinct.indices.to_numpy()]
    return values


def _written_degrees(text: pa.Array, hemispheres: str) -> Floats:
    letter = f"[{hemispheres}]?"
    seconds = rf"(?:['\x{{2032}}\x{{2019}}:]\s*(?P<seconds>{_UNSIGNED}?)['\"\x{{2032}}\x{{201d}}]*)?"
    minutes = rf"(?:[°O:]\s*(?P<minutes>{_UNSIGNED}?)\s*{seconds})?"
    found = groups(tidied(text), rf"^(?P<before>{letter})\s*(?P<degrees>{_NUMBER})\s*{minutes}\s*(?P<after>{letter})$")
    whole, minute, second = plain_numbers(found["degrees"]), or_zero(found["minutes"]), or_zero(found["seconds"])
    negative = np.signbit(whole) | mask(pc.equal(found["before"], hemispheres[1]))
    negative |= mask(pc.equal(found["after"], hemispheres[1]))
    size = np.where(
        (minute < 60) & (second < 60) & np.isfinite(whole), abs(whole) + minute / 60 + second / 3600, np.nan
    )
    return np.where(negative, -size, size)


def words(cells: pa.Array) -> pa.DictionaryArray:
    """Text without the spaces around it, and with its accents composed. Nothing but spaces is null."""
    distinct = cells.cast(pa.string()).dictionary_encode()
    text = pc.utf8_trim(distinct.dictionary, _SPACES)
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pa.array([unicodedata.normalize("NFC", word) for word in text.to_pylist()])
    indices, blank = distinct.indices, pc.equal(text, "")
    if blank.true_count:
        indices = pc.if_else(blank.take(indices), None, indices)
    return pa.DictionaryArray.from_arrays(indices, text, safe=False)


def garbled(text: pa.DictionaryArray) -> Flags:
    """Which cells had bytes that are not in the file's encoding."""
    found = pc.match_substring(text.dictionary, "\ufffd")
    return mask(found.take(text.indices)) if found.true_count else np.zeros(len(text), bool)


def looked_up(cells: pa.Array, meaning: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    """What each cell means, asked once for each distinct one."""
    distinct = cells.cast(pa.string()).dictionary_encode()
    return pa.array([meaning(word) for word in distinct.dictionary.to_pylist()], kind).take(distinct.indices)


def flags(cells: pa.Array, true: str, false: str) -> pa.Array:
    """True or false for the words in these two lists, and null for any other."""
    meanings = dict.fromkeys(true.split(), True) | dict.fromkeys(false.split(), False)

    def meaning(word: str) -> bool | None:
        return None if word.strip().startswith("-") else meanings.get(key(word.strip().removesuffix(".0")))

    return looked_up(cells, meaning, pa.bool_())
