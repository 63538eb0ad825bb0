"""The analyst's small tables: corrections, verdicts, weights and lists of places."""

import csv
import io
import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers import limits, values, workbooks
from tripmill.readers.delimited import MARKS, blocks, split
from tripmill.readers.problems import ADVICE, explained, first_problem
from tripmill.readers.sources import Source
from tripmill.readers.times import NO_TIME, read_times
from tripmill.readers.zones import in_utc, unfolded
from tripmill.settings.input import DateOrder


def read_table(path: str | Path, *, encoding: str = "utf-8") -> pd.DataFrame:
    """A delimited file or a workbook's fullest sheet as text, indexed by `line`. An empty cell is null.

    Titles above the header are passed over. Headers come in lower case with underscores, as in `trip_id`.
    """
    try:
        text = _text(Path(path), encoding)
        if "\ufffd" in text:
            raise InputError(f"it is not in {encoding}; save it as UTF-8 or as xlsx")
        return _table(text)
    except Exception as error:
        raise InputError(f"{path}: {explained(error)}") from None


def _text(path: Path, encoding: str) -> str:
    if path.suffix.lower() in workbooks.EXTENSIONS:
        return max(workbooks.sheets(path.resolve(strict=True)), key=lambda text: (text.count(","), len(text)))
    with Source(path.name, "diary", "", path.stat().st_size, lambda: path.open("rb")).open() as stream:
        return "".join(blocks(stream, encoding))


def _table(text: str) -> pd.DataFrame:
    head = [line for line in text.split("\n", limits.HEADER_LINES)[: limits.HEADER_LINES] if line.strip()]
    separator = max(MARKS, key=lambda mark: sum(len(split(line, mark)) > 1 for line in head))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = dict((reader.line_num, [unicodedata.normalize("NFC", cell.strip()) for cell in row]) for row in reader)  # noqa: C402
    filled = {line: count for line, row in rows.items() if (count := sum(map(bool, row)))}
    if not filled:
        raise InputError("it is empty; give it a header line")
    usual = max(Counter(filled.values()).items(), key=lambda seen: seen[::-1])[0]
    top = next(line for line, count in filled.items() if count >= usual)
    names = [re.sub(r"\W+", "_", header.casefold()).strip("_") for header in rows[top]]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"it has two columns named {twice[0]}; rename one")
    lines = [line for line in filled if line > top]
    if long := [line for line in lines if any(rows[line][len(names) :])]:
        raise InputError(
            f"line {long[0]} has more values than the header; put quotes around any that hold {separator!r}"
        )
    cells = [[cell or None for cell in (rows[line] + [""] * len(names))[: len(names)]] for line in lines]
    table = pd.DataFrame(cells, pd.Index(lines, name="line", dtype="int64"), names, dtype="str")
    return table[[name for name in names if name]]


def parse_times(text: pd.Series, timezone: str | None, where: str, *, date_order: DateOrder | None = None) -> pd.Series:
    """A column of times as UTC instants, by the rules of the GPS files. An empty cell is NaT.

    Any other that cannot be read, or only by guessing, raises `InputError` with `where` and its line, the index.
    """
    cells = values.words(pa.array(text.astype("str").tolist(), pa.string(), from_pandas=True)).cast(pa.string())
    track = np.zeros(len(cells), np.int64)
    micros, near_fold, problems = in_utc(read_times(cells, track, date_order), timezone)
    if timezone and near_fold.any():  # such rows are in no order that could tell the passes apart
        micros[near_fold] = unfolded(micros[near_fold], np.flatnonzero(near_fold), timezone)
        problems["ambiguous_time"] = near_fold & (micros == NO_TIME)
    for row in np.flatnonzero((micros == NO_TIME) & values.mask(cells.is_valid()))[:1]:
        problem = first_problem(problems, len(cells))[row].as_py()
        raise InputError(f"{where}: line {text.index[row]} ({text.iloc[row]}) {ADVICE[problem]}")
    return pd.Series(micros.astype("datetime64[us]"), text.index, name=text.name).dt.tz_localize("UTC")
