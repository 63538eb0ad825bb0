"""Reading a column of cells as numbers, degrees, words or flags.

A cell that cannot be read gives NaN or null, and never an error.
"""

import unicodedata
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats
from tripmill.readers.columns import comparable

_UNSIGNED = r"(?:\d+\.?\d*|\.\d+)"
_NUMBER = rf"[+-]?{_UNSIGNED}(?:[eE][+-]?\d{{1,3}})?"
_MINUTES_AND_SECONDS = (
    rf"[°O:]\s*(?P<minutes>{_UNSIGNED}?)\s*"  # a letter O is often typed for the degree sign
    rf"(?:['\x{{2032}}\x{{2019}}:]\s*(?P<seconds>{_UNSIGNED}?)['\"\x{{2032}}\x{{201d}}]*)?"
)
_THOUSANDS = r"^(\d{1,3})(?:[ '](\d{3})\b|\.(\d{3})(\.\d))"  # a lone point or comma is a decimal mark
_PADDING = ' \t\n\r"\u00a0\u3000\u200b'
_TRIAL_ROWS = 16  # a cast that fails is slow, so it is tried on a few rows first


def mask(flags: pa.Array) -> Flags:
    """Arrow's booleans as NumPy's, with null as false."""
    booleans: Flags = flags.fill_null(False).to_numpy(zero_copy_only=False)
    return booleans


def is_empty(cells: pa.Array) -> Flags:
    """Which cells are null."""
    if not cells.null_count:
        return np.zeros(len(cells), bool)
    return mask(cells.is_null())


def equals(cells: pa.Array, text: str) -> Flags:
    """Which cells hold exactly this text."""
    return mask(pc.equal(cells, text))


def cast_or_none(cells: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """The cells in another type, or None unless Arrow can convert them all."""
    try:
        cells[:_TRIAL_ROWS].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def normalised(text: pa.Array) -> pa.Array:
    """Text in capitals and without padding, with ASCII digits and minus signs, and with a point for each comma."""
    text = pc.utf8_normalize(text, "NFKC")
    text = pc.utf8_upper(pc.utf8_trim(text, _PADDING))
    text = pc.replace_substring(text, "\u2212", "-")
    return pc.replace_substring(text, ",", ".")


def groups(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """A column for each named group of a pattern.

    It is null where the pattern does not match, and "" where only an optional group is absent.
    """
    matches = pc.extract_regex(text, pattern)
    return dict(zip(matches.type.names, matches.flatten(), strict=True))


def plain_numbers(cells: pa.Array) -> Floats:
    """The number in each cell that holds nothing else, written as computers write it."""
    numbers = cast_or_none(cells, pa.float64())
    if numbers is None:
        text = pc.ascii_trim_whitespace(cells)
        is_number = pc.match_substring_regex(text, f"^{_NUMBER}$")
        numbers = pc.if_else(is_number, text, None).cast(pa.float64())
    floats: Floats = numbers.to_numpy(zero_copy_only=False)
    return floats


def number_or_zero(digits: pa.Array) -> Floats:
    """The number in an optional group of a pattern, or 0 where the group is absent."""
    return plain_numbers(pc.if_else(pc.equal(digits, ""), "0", digits))


def measurements(cells: pa.Array, units: Mapping[str, Fraction], unit: Fraction) -> Floats:
    """Numbers that may be followed by a remark or by one of some `units`, as in `7(9)` or `16.1 km/h`.

    Each is multiplied by the size of its own unit, or else by `unit`.
    """
    in_column_units = {name: float(size / unit) for name, size in units.items()}
    return scaled(_numbers(cells, partial(_leading_numbers, units=in_column_units)), unit)


def scaled(numbers: Floats, size: Fraction) -> Floats:
    """Numbers times a fraction. Dividing by its denominator keeps 482000000 ten-millionths exactly 48.2."""
    return numbers if size == 1 else numbers * size.numerator / size.denominator


def degrees(cells: pa.Array, hemispheres: str) -> Floats:
    """Coordinates. They may have minutes and seconds, and a letter of `hemispheres`, which is `NS` or `EW`."""
    return _numbers(cells, partial(_written_degrees, hemispheres=hemispheres))


def _numbers(cells: pa.Array, read_others: Callable[[pa.Array], Floats]) -> Floats:
    """Plain numbers are read at once. The slower `read_others` gets each distinct cell that is left."""
    if not pa.types.is_floating(cells.type):
        cells = pc.ascii_trim_whitespace(cells)
    numbers = plain_numbers(cells)
    is_plain = np.isfinite(numbers)
    if is_plain.all():
        return numbers
    numbers = np.where(is_plain, numbers, np.nan)
    is_other = ~is_plain & ~is_empty(cells)
    if is_other.any():
        others = cells.filter(is_other).cast(pa.string()).dictionary_encode()
        numbers[is_other] = read_others(others.dictionary)[others.indices.to_numpy()]
    return numbers


def _leading_numbers(text: pa.Array, units: Mapping[str, float]) -> Floats:
    text = pc.replace_substring_regex(normalised(text), _THOUSANDS, r"\1\2\3\4")
    parts = groups(text, rf"^(?P<number>{_NUMBER})\s*(?P<unit>(?:[\pL(].*)?)$")
    sizes = mapped(parts["unit"], lambda unit: units.get(comparable(unit), 1.0), pa.float64())
    return plain_numbers(parts["number"]) * plain_numbers(sizes)


def _written_degrees(text: pa.Array, hemispheres: str) -> Floats:
    letter = f"[{hemispheres}]?"
    pattern = rf"^(?P<before>{letter})\s*(?P<degrees>{_NUMBER})\s*(?:{_MINUTES_AND_SECONDS})?\s*(?P<after>{letter})$"
    parts = groups(normalised(text), pattern)
    whole = plain_numbers(parts["degrees"])
    minutes = number_or_zero(parts["minutes"])
    seconds = number_or_zero(parts["seconds"])
    is_possible = np.isfinite(whole) & (minutes < 60) & (seconds < 60)
    size = np.where(is_possible, abs(whole) + minutes / 60 + seconds / 3600, np.nan)
    south_or_west = hemispheres[1]
    is_negative = np.signbit(whole) | equals(parts["before"], south_or_west) | equals(parts["after"], south_or_west)
    return np.where(is_negative, -size, size)


def _encoded(cells: pa.Array) -> pa.DictionaryArray:
    """The cells as a list of distinct texts, and the place of each cell in that list."""
    return cells if pa.types.is_dictionary(cells.type) else cells.cast(pa.string()).dictionary_encode()


def words(cells: pa.Array) -> pa.DictionaryArray:
    """Text without its padding, with plain spaces and composed accents. A cell of nothing but padding is null."""
    encoded = _encoded(cells)
    distinct = pc.utf8_trim(encoded.dictionary, _PADDING)
    if pc.string_is_ascii(distinct).false_count:
        distinct = pa.array(
            [unicodedata.normalize("NFC", word.replace("\u00a0", " ")) for word in distinct.to_pylist()]
        )
    indices = encoded.indices
    is_blank = pc.equal(distinct, "")
    if is_blank.true_count:
        indices = pc.if_else(is_blank.take(indices), None, indices)
    return pa.DictionaryArray.from_arrays(indices, distinct, safe=False)


def is_garbled(text: pa.DictionaryArray) -> Flags:
    """Which cells had bytes that are not in the file's encoding. The decoder left U+FFFD in their place."""
    has_mark = pc.match_substring(text.dictionary, "\ufffd")
    if not has_mark.true_count:
        return np.zeros(len(text), bool)
    return mask(has_mark.take(text.indices))


def mapped(cells: pa.Array, function: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    """A function of each cell's text. It is called once for each distinct cell, and null stays null."""
    encoded = _encoded(cells)
    results = pa.array([function(word) for word in encoded.dictionary.to_pylist()], kind)
    return results.take(encoded.indices)


def reworded(cells: pa.Array, function: Callable[[str], str | None]) -> pa.DictionaryArray:
    """As `mapped`, for a function from `words` to other words."""
    encoded = words(cells)
    results = pa.array(map(function, encoded.dictionary.to_pylist()), pa.string()).dictionary_encode()
    return results.take(encoded.indices)


def flags(cells: pa.Array, true: Collection[str], false: Collection[str] = ()) -> pa.Array:
    """True for the words in `true`, false for those in `false`, and null for any other."""
    meanings = dict.fromkeys(true, True) | dict.fromkeys(false, False)

    def meaning(word: str) -> bool | None:
        word = word.strip().removesuffix(".0")
        if word.startswith("-"):  # `key` drops punctuation, and would turn -1 into 1
            return None
        return meanings.get(comparable(word))

    return mapped(cells, meaning, pa.bool_())
