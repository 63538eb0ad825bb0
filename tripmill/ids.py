"""Ids that come from content, so that an unchanged row keeps its id from run to run."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.kernels import Floats

_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)  # those of the generator SplitMix64


def content_ids(letter: str, subjects: pd.Series | pd.Index, time_s: Floats) -> pd.Index:
    """An id for what each subject began at each time: the letter, and 16 hexadecimal digits.

    The letter keeps a spreadsheet from reading the id as a number.
    """
    subject, names = pd.factorize(subjects)
    name_hashes = pd.util.hash_array(names.to_numpy(object), categorize=False)  # SipHash with a fixed key
    time_us = np.rint(time_s * 1e6).astype(np.int64).view(np.uint64)
    hashes = scrambled(name_hashes[subject] + time_us)
    all_digits = hashes.astype(">u8").tobytes().hex()
    digits = np.frombuffer(all_digits.encode(), "S16").astype(str)
    return letter + pd.Index(digits, dtype="str")


def scrambled(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each number. Different numbers get different hashes, so one subject's ids never collide."""
    for multiplier in _MULTIPLIERS:
        numbers = (numbers ^ (numbers >> np.uint64(31))) * np.uint64(multiplier)
    return numbers
