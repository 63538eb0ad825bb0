"""The problems that a record can have, and when they make its whole file unreadable."""

import errno
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.kernels import Flags
from tripmill.readers.layouts import Layout

_WRITE_TIMES = "write times as in 2024-01-31 10:00:00, or name the right column in input.names"
_GET_TIMES = "export the recorded track with its times, since a planned route has none"
_GET_TIMES_OF_AIS = "have the receiver log each sentence with its time, in a tag block or on the same line"

ADVICE = {
    "wrong_field_count": "has more or fewer values than there are columns; check its separators, and input.columns",
    "bad_checksum": "fails its checksum; copy the file from the receiver again",
    "wrong_encoding": "is not in the expected encoding; set input.encoding, for example to gb18030 or cp1252",
    "not_a_ship": "comes from a base station, an aid to navigation, an aircraft or a distress beacon",
    "other_device": "comes from another device than the one that was carried",
    "within_visit": "lies away from a visit that its file states for that time",
    "no_interval": "holds a polyline with no time for each point; set input.polyline_interval_s, for example to 15",
    "no_fix": "was marked by the receiver as no fix",
    "no_time": f"has no time; {_WRITE_TIMES}",
    "ambiguous_date": "has a date that could be day-first or month-first; "
    "set input.date_order to day_first, month_first or year_first",
    "bad_time": "has a time that cannot be read, or is before 1900 or after 2200; "
    f"{_WRITE_TIMES}, and check input.date_order",
    "no_zone": "has a time with no zone; set input.timezone, for example to UTC or Asia/Shanghai",
    "skipped_time": "has a time that the clocks skipped; check input.timezone",
    "ambiguous_time": "has a time that the clocks showed twice; write it with its offset from UTC",
    "no_position": "has no position; name the right columns in input.names",
    "bad_position": "has a position that cannot be read, or is not on Earth; write degrees as in -122.0811, "
    "name the right columns in input.names (one with both is lat_lon or lon_lat), "
    "or set input.crs if they are not degrees",
    "not_degrees": "has a position that is not in degrees; set input.crs, for example to EPSG:32651, "
    "or if they are whole numbers such as 482000000, give both headers their unit, as in lat (E7)",
    "no_subject": 'has no subject; fill the column, or set input.names to { subject = "-" } to use the file\'s name',
    "null_island": "has the position 0, 0, which a receiver writes when it has none; "
    "check that the receiver can see the sky, and that the export includes positions",
    "stray_date": "has a date far from the rest of its file; check the receiver's clock, "
    "and if the date is right, deliver such records in a file of their own",
}
"""For each problem, the words that follow "line 7" in a message. A record with several gets the first listed here."""

PROBLEMS = list(ADVICE)
PROBLEM_TYPE = pa.dictionary(pa.int8(), pa.string())
_PROBLEM_NAMES = pa.array(PROBLEMS)

_NO_FAULT_OF_THE_FILE = ("no_fix", "not_a_ship", "other_device", "within_visit")
_NEEDING_A_SETTING = ("wrong_encoding", "ambiguous_date", "no_zone", "not_degrees", "no_interval")
_MAX_DAMAGED_SHARE = 0.05  # a few such records are damage, but any more show how the file is written
_FAULTS_OF_THIS_MACHINE = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE)
_CAUSE_CHARACTERS = 200


def first_problem(found: dict[str, Flags], rows: int) -> pa.DictionaryArray:
    """The `problem` column, from the rows that have each problem. It is null for a row that has none."""
    codes = np.full(rows, -1, np.int8)
    for name in sorted(found, key=PROBLEMS.index, reverse=True):
        codes[found[name]] = PROBLEMS.index(name)
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), _PROBLEM_NAMES)


def with_later_problems(problem: pa.DictionaryArray, found: dict[str, Flags]) -> pa.DictionaryArray:
    """A `problem` column with more problems, which count only for the rows that had none."""
    if not any(rows.any() for rows in found.values()):
        return problem
    later = first_problem(found, len(problem))
    return pa.DictionaryArray.from_arrays(problem.indices.fill_null(later.indices), _PROBLEM_NAMES)


@dataclass
class ProblemTally:
    """How many records a file has had so far, and how many of them failed to parse with each problem."""

    records: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, int] = field(default_factory=dict)

    def add(self, problem: pa.DictionaryArray, line: pa.Array) -> None:
        """Count the file's next records."""
        self.records += len(problem)
        if problem.null_count == len(problem):
            return
        codes = problem.indices.drop_null().to_numpy()
        lines = line.filter(problem.is_valid()).to_numpy()
        for code, first, count in zip(*np.unique(codes, return_index=True, return_counts=True), strict=True):
            name = PROBLEMS[code]
            self.counts[name] += int(count)
            self.first_lines.setdefault(name, int(lines[first]))

    def missing_setting(self) -> str | None:
        """Why the file is unreadable, if too many of its records need a setting that is not given."""
        commonest = max(_NEEDING_A_SETTING, key=self.counts.__getitem__)
        if self.counts[commonest] <= _MAX_DAMAGED_SHARE * self.records:
            return None
        return self._sentence(commonest)

    def nothing_parsed(self, layout: Layout) -> str | None:
        """Why the file is unreadable, if none of its records parsed. A receiver's own "no fix" counts as parsed."""
        failed = sum(count for problem, count in self.counts.items() if problem not in _NO_FAULT_OF_THE_FILE)
        if not self.records or failed < self.records:
            return None
        commonest = max(PROBLEMS, key=self.counts.__getitem__)
        if layout.headers or layout.format in ("delimited", "xlsx") or commonest == "bad_checksum":
            return self._sentence(commonest)
        what_is_wrong, _, _ = self._sentence(commonest).partition(";")  # this format has no columns to name
        if commonest != "no_time":
            return f"{what_is_wrong}; export it again"
        return f"{what_is_wrong}; {_GET_TIMES_OF_AIS if layout.is_ais else _GET_TIMES}"

    def _sentence(self, problem: str) -> str:
        return f"line {self.first_lines[problem]} {ADVICE[problem]}"


def explained(error: Exception) -> str:
    """A parser's error as a sentence about the file.

    A lack of memory, disk space or file handles is no fault of the file, so such an error is raised again.
    """
    if isinstance(error, MemoryError) or getattr(error, "errno", None) in _FAULTS_OF_THIS_MACHINE:
        raise error
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be opened ({error.strerror})"
    first_line = str(error).partition("\n")[0]
    cause = first_line[:_CAUSE_CHARACTERS] or type(error).__name__
    return f"it is damaged, cut short or locked ({cause}); copy or export it again"
