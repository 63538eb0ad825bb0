"""Why a record is no fix, and when that makes its whole file unreadable."""

import errno

import numpy as np
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.kernels import Flags, Ints

_WRITE_TIMES = "write times as in 2024-01-31 10:00:00, or name the right column in input.names"

ADVICE = {
    "wrong_field_count": "has more or fewer values than there are columns; check its separators, and input.columns",
    "bad_checksum": "fails its checksum; copy the file from the receiver again",
    "wrong_encoding": "is not in the expected encoding; set input.encoding, for example to gb18030 or cp1252",
    "no_fix": "was marked by the receiver as no fix",
    "no_time": f"has no time; {_WRITE_TIMES}",
    "ambiguous_date": "has a date that could be day-first or month-first; "
    "set input.date_order to day_first, month_first or year_first",
    "bad_time": "has a time that cannot be read, or is before 1900 or after 2200; "
    f"{_WRITE_TIMES}, and check input.date_order",
    "no_zone": "has a time with no zone; set input.timezone (--timezone), for example to UTC or Asia/Shanghai",
    "skipped_time": "has a time that the clocks skipped; check input.timezone",
    "ambiguous_time": "has a time that the clocks showed twice; write it with its offset from UTC",
    "no_position": "has no position; name the right columns in input.names",
    "bad_position": "has a position that cannot be read, or is not on Earth; write degrees as in -122.0811, "
    "name the right columns in input.names, or set input.crs if they are not degrees",
    "not_degrees": "has a position that is not in degrees; set input.crs, for example to EPSG:32651",
    "no_subject": 'has no subject; fill the column, or set input.names to { subject = "-" } to use the file\'s name',
    "null_island": "has the position 0, 0, which a receiver writes when it has none; "
    "check that the receiver can see the sky, and that the export includes positions",
}
"""Each problem, the most telling first, with what it says of a line."""

PROBLEMS = list(ADVICE)
_NAMES = pa.array(PROBLEMS)
_NEED_A_SETTING = [PROBLEMS.index(name) for name in ("wrong_encoding", "ambiguous_date", "no_zone", "not_degrees")]
_STRAY_SHARE = 0.05  # up to here such records are damage, and beyond it they are how the file is written


def first_problem(found: dict[str, Flags], rows: int) -> pa.DictionaryArray:
    """For each row, the most telling of the problems that it has, or null."""
    codes = np.full(rows, -1, np.int8)
    for name in sorted(found, key=PROBLEMS.index, reverse=True):
        codes[found[name]] = PROBLEMS.index(name)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), _NAMES)


def fatal_problem(counts: Ints, records: int, *, opening: bool) -> str | None:
    """The problem that makes a file unreadable, from the count of each among some of its records.

    A file is unreadable if it needs a setting, or if none of its `opening` records can be read.
    """
    wanting = counts[_NEED_A_SETTING]
    if wanting.max() > _STRAY_SHARE * records and (opening or wanting.max() > 1):
        return PROBLEMS[_NEED_A_SETTING[wanting.argmax()]]
    if opening and counts.sum() == records and not counts[PROBLEMS.index("no_fix")]:
        return PROBLEMS[counts.argmax()]
    return None


def explained(error: Exception) -> str:
    """A parser's failure as a sentence. Trouble with this machine is no fault of the file, and is raised again."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EMFILE):
        raise error
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be opened ({error.strerror})"
    cause = str(error).partition("\n")[0][:200] or type(error).__name__
    return f"it is damaged, cut short or locked ({cause}); copy or export it again"
