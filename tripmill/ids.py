"""Ids that come from content, so that an unchanged row keeps its id from run to run."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.kernels import Floats, Ints

_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # those of the generator SplitMix64


def content_ids(letter: str, subjects: pd.Series | pd.Index, time_s: Floats) -> pd.Index:
    """An id for what each subject began at each time: the letter, and 16 hexadecimal digits.

    The letter keeps a spreadsheet from reading the id as a number.
    """
    subject, names = pd.factorize(subjects)
    time_us = np.rint(time_s * 1e6).astype(np.int64).view(np.uint64)
    hashes = scrambled(_name_hashes(names)[subject] + time_us)
    all_digits = hashes.astype(">u8").tobytes().hex()
    digits = np.frombuffer(all_digits.encode(), "S16").astype(str)
    return letter + pd.Index(digits, dtype="str")


def contents_of_ids(ids: pd.Series, subjects: pd.Index, earliest_s: float) -> tuple[Ints, Floats]:
    """The place among `subjects`, and the time from `earliest_s` on, that `content_ids` would have made each id from.

    Text that is no such id gives -1. Any other id gives some subject and time: for an id of someone else, or a mistyped
    one, that time is almost surely centuries away.
    """
    digits = ids.str.extract(r"^[a-z]([0-9a-f]{16})$", expand=False)
    sums = _unscrambled(np.array([int(text, 16) for text in digits.fillna("0")], np.uint64))
    earliest_us = np.array([round(earliest_s * 1e6)], np.int64).view(np.uint64)
    earliest_sums = _name_hashes(subjects) + earliest_us
    order = np.argsort(earliest_sums)
    subject = order[np.searchsorted(earliest_sums[order], sums, "right") - 1]  # the sums wrap round, as -1 does
    time_s = earliest_s + (sums - earliest_sums[subject]) / 1e6
    return np.where(digits.notna(), subject, -1), time_s


def _name_hashes(names: pd.Index) -> NDArray[np.uint64]:
    """SipHash, with a fixed key."""
    return np.asarray(pd.util.hash_array(names.to_numpy(object), categorize=False))


def _unscrambled(hashes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The numbers that `scrambled` gives these hashes for."""
    for multiplier in reversed(_MULTIPLIERS):
        hashes = hashes * np.uint64(pow(multiplier, -1, 2**64))
        hashes = hashes ^ (hashes >> np.uint64(31)) ^ (hashes >> np.uint64(62))
    return hashes


def scrambled(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each number. Different numbers get different hashes, so one subject's ids never collide."""
    for multiplier in _MULTIPLIERS:
        numbers = (numbers ^ (numbers >> np.uint64(31))) * np.uint64(multiplier)
    return numbers
