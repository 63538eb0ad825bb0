"""Ids that come from content, so that an unchanged row keeps its id from run to run."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.kernels import Floats


def content_ids(letter: str, subjects: pd.Series | pd.Index, time_s: Floats) -> pd.Index:
    """An id for what each subject began at each time. The leading letter keeps it text in a spreadsheet."""
    subject, names = pd.factorize(subjects)
    keys = pd.util.hash_array(names.to_numpy(object), categorize=False)  # SipHash with a fixed key
    mixed = scrambled(keys[subject] + np.rint(time_s * 1e6).astype(np.int64).view(np.uint64))
    digits = np.frombuffer(mixed.astype(">u8").tobytes().hex().encode(), "S16")
    return letter + pd.Index(digits.astype(str), dtype="str")


def scrambled(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each number. It is one to one, so a subject's ids never collide."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        numbers = (numbers ^ (numbers >> np.uint64(31))) * np.uint64(multiplier)
    return numbers
