"""The analyst's small tables: corrections, verdicts, weights and lists of places."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers import limits, values, workbooks
from tripmill.readers.delimited import SEPARATORS, blocks, split
from tripmill.readers.problems import ADVICE, explained, first_problem
from tripmill.readers.sources import Source
from tripmill.readers.times import NO_TIME, read_times
from tripmill.readers.zones import in_utc, unfolded
from tripmill.settings.input import DateOrder

_MOST_QUOTED_LINES = 100


@dataclass
class BadLines:
    """The lines of a file that cannot be used, each with the first reason that was found."""

    reasons: dict[int, str] = field(default_factory=dict)

    def add(self, is_bad: pd.Series, reason: str) -> None:
        """Note the lines that are flagged in a series whose index is the line."""
        for line in is_bad.index[is_bad.to_numpy(bool, na_value=False)]:
            self.reasons.setdefault(line, reason)

    def dropped_from(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, indexed by line, that are not bad."""
        return rows[~rows.index.isin(self.reasons)]


@contextmanager
def collecting(bad_lines: BadLines | None, file: str | Path) -> Iterator[BadLines]:
    """The caller's collection of bad lines. Where the caller keeps none, the first bad line raises `InputError`."""
    own = BadLines()
    yield bad_lines or own
    if own.reasons:
        line = min(own.reasons)
        raise InputError(f"{file}: line {line}: {own.reasons[line]}")


def read_table(path: str | Path, *, encoding: str = "utf-8", bad_lines: BadLines | None = None) -> pd.DataFrame:
    """A delimited file or a workbook's fullest sheet as text, indexed by `line`. An empty cell is null.

    Titles above the header are passed over. Headers come in lower case with underscores, as in `trip_id`.
    """
    with collecting(bad_lines, path) as bad_lines:
        try:
            text = _text(Path(path), encoding)
            if "\ufffd" in text:
                raise InputError(f"it is not in {encoding}; save it as UTF-8 or as xlsx")
            return _table(text.split("\n"), bad_lines)
        except Exception as error:
            raise InputError(f"{path}: {explained(error)}") from None


def parse_times(
    text: pd.Series,
    timezone: str | None,
    file: str,
    *,
    date_order: DateOrder | None = None,
    bad_lines: BadLines | None = None,
) -> pd.Series:
    """A column of times, indexed by line, as UTC instants by the rules of the GPS files. An empty cell is NaT.

    A time that cannot be read, or only by guessing, makes a bad line.
    """
    cells = values.words(pa.array(text.astype("str").tolist(), pa.string(), from_pandas=True)).cast(pa.string())
    track = np.zeros(len(cells), np.int64)
    micros, near_fold, problems = in_utc(read_times(cells, track, date_order), timezone)
    if timezone and near_fold.any():  # such rows are in no order that could tell the two passes of the hour apart
        micros[near_fold] = unfolded(micros[near_fold], np.flatnonzero(near_fold), timezone)
        problems["ambiguous_time"] = near_fold & (micros == NO_TIME)
    problem = first_problem(problems, len(cells))
    with collecting(bad_lines, file) as bad_lines:
        for row in np.flatnonzero((micros == NO_TIME) & values.mask(cells.is_valid())):
            bad_lines.reasons.setdefault(text.index[row], f"it {ADVICE[problem[row].as_py()]}")
    return pd.Series(micros.astype("datetime64[us]"), text.index, name=text.name).dt.tz_localize("UTC")


def _text(path: Path, encoding: str) -> str:
    if path.suffix.lower() in workbooks.EXTENSIONS:
        return max(workbooks.sheets(path.resolve(strict=True)), key=lambda text: (text.count(","), len(text)))
    with Source(path.name, "diary", "", path.stat().st_size, lambda: path.open("rb")).open() as stream:
        return "".join(blocks(stream, encoding))


def _table(lines: list[str], bad_lines: BadLines) -> pd.DataFrame:
    head = [line for line in lines[: limits.HEADER_LINES] if line.strip()]
    separator = max(SEPARATORS, key=lambda mark: sum(len(split(line, mark)) > 1 for line in head))
    rows = _rows(lines, separator, bad_lines)
    header_line = _header_line(rows)
    names = [re.sub(r"\W+", "_", header.casefold()).strip("_") for header in rows[header_line]]
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    if repeated:
        raise InputError(f"it has two columns named {repeated[0]}; rename one")

    cells = {}
    for line, row in rows.items():
        if line > header_line and any(row[len(names) :]):
            bad_lines.reasons[line] = (
                f"it has more values than the header; put quotes around any that hold {separator!r}"
            )
        elif line > header_line:
            padded = row + [""] * len(names)
            cells[line] = [cell or None for cell in padded[: len(names)]]
    table = pd.DataFrame(list(cells.values()), pd.Index(cells, name="line", dtype="int64"), names, dtype="str")
    return table[[name for name in names if name]]


def _header_line(rows: dict[int, list[str]]) -> int:
    """The first line that fills at least as many cells as most lines do."""
    if not rows:
        raise InputError("it is empty; give it a header line")
    filled = {line: sum(map(bool, row)) for line, row in rows.items()}
    frequency = Counter(filled.values())
    usual = max(frequency, key=lambda cells: (frequency[cells], cells))
    return next(line for line, cells in filled.items() if cells >= usual)


def _rows(lines: list[str], separator: str, bad_lines: BadLines) -> dict[int, list[str]]:
    """The cells of each row that has any, by the number of its first line."""
    rows = {}
    start = 0
    while start < len(lines):
        ahead = [f"{line}\n" for line in lines[start : start + _MOST_QUOTED_LINES]] if '"' in lines[start] else []
        reader = csv.reader([*ahead, "\n"] if ahead else [lines[start]], delimiter=separator, skipinitialspace=True)
        row = next(reader, [])
        length = reader.line_num
        if length > 1 and not _is_one_row(ahead[:length], len(row), separator):
            bad_lines.reasons[start + 1] = "it opens a quote that it does not close"
            length = 1
        elif any(cell.strip() for cell in row):
            rows[start + 1] = [unicodedata.normalize("NFC", cell.strip()) for cell in row]
        start += length
    return rows


def _is_one_row(lines: list[str], cells: int, separator: str) -> bool:
    """Whether lines hold a quoted value with line breaks, rather than an unclosed quote and the rows after it."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return not all(line.count(separator) >= cells - 1 for line in lines[1:] if line.strip())
