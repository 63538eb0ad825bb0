"""The analyst's small tables, such as corrections and weights. They are split and parsed by the rules of tracks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.readers import dates, values, workbooks
from tripmill.readers.chunks import Chunk
from tripmill.readers.columns import comparable, recognise
from tripmill.readers.delimited import SEPARATORS, blocks, head_lines, split
from tripmill.readers.layouts import Layout
from tripmill.readers.problems import ADVICE, explained, first_problem
from tripmill.readers.sources import Source
from tripmill.readers.splitting import lines_with_open_quotes, split_chunks
from tripmill.readers.times import MINUTE_US, NO_TIME, read_times, serials_from_1904
from tripmill.readers.zones import in_utc, unfolded
from tripmill.settings.input import DateOrder

_NO_VALUE = (
    r"(?i)na|n/a|#n/a|nan|nat|null|none|<na>|-|#[a-z/0]+[!?]"  # as R, pandas, spreadsheets and databases write it
)
_TOTAL = ("total", "totals", "grand total", "sum", "合计", "总计")  # a last line with such an id adds up the others
_MIDNIGHT = r"[ T]0?0:00(:00(\.0+)?)?$"

# The digits before a decimal mark may be in groups of three.
_WITH_DECIMAL_POINT = r"[+-]?(([1-9]\d{0,2}([, ']\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?"
_WITH_DECIMAL_COMMA = r"[+-]?(([1-9]\d{0,2}([. ']\d{3})+|\d+)(,\d*)?|,\d+)([eE][+-]?\d+)?"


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


class TypedTimes(NamedTuple):
    """A column of times, and how each was typed. Each series is indexed by line."""

    time: pd.Series
    """The instant in UTC, or NaT for an empty or bad cell. A date gives its noon in UTC."""
    is_date: pd.Series
    """Which cells hold a date and no clock."""
    is_to_the_minute: pd.Series
    """Which cells have a clock with no seconds. In a workbook, those are the ones whose seconds are 0."""


@dataclass(frozen=True)
class SideFile:
    """A small table. Its methods add the lines that they cannot read to `bad_lines`."""

    text: pd.DataFrame
    """The cells, indexed by `line`. An empty cell is null. Headers are in lower case with underscores."""
    bad_lines: BadLines
    separator: str
    sheet: workbooks.Sheet | None

    def words(self, column: str) -> pd.Series:
        """A column as text, in which `NA`, `n/a` and the like are null. A column that the file lacks is all null."""
        text = self.text.reindex(columns=[column])[column].astype("str")
        return text.mask(text.str.fullmatch(_NO_VALUE))

    def with_decimal_points(self, column: str) -> pd.Series:
        """A column's numbers as computers write them. Any other cell is null, and so is one that may be either.

        `1,250` and `1.250` are settled by the decimal mark of the column's other numbers. Where those do not
        show one, a point is a decimal mark, and so is a comma in a file whose values are parted by semicolons.
        """
        text = self.words(column).str.normalize("NFKC").str.replace("\u2212", "-")
        by_point = text.where(text.str.fullmatch(_WITH_DECIMAL_POINT)).str.replace("[, ']", "", regex=True)
        by_comma = text.where(text.str.fullmatch(_WITH_DECIMAL_COMMA)).str.replace("[. ']", "", regex=True)
        by_comma = by_comma.str.replace(",", ".")
        shows_points = (by_point.notna() & by_comma.isna()).any()
        shows_commas = (by_comma.notna() & by_point.isna()).any()
        if shows_commas and not shows_points:
            return by_comma
        numbers = by_point.fillna(by_comma)
        has_doubtful_comma = by_point.notna() & by_comma.notna() & text.str.contains(",")
        if shows_points and not shows_commas:
            return numbers
        return numbers.mask(has_doubtful_comma, by_comma if self.separator == ";" else None)

    def numbers(self, column: str) -> pd.Series:
        """A column of numbers, with NaN for an empty cell."""
        numbers = self.with_decimal_points(column).astype(float)
        is_bad = self.words(column).notna() & ~np.isfinite(numbers)
        self.bad_lines.add(is_bad, f"its {column} is not plainly a number; write it as in 1250 or 1.25")
        return numbers

    def positions(self) -> tuple[pd.Series, pd.Series]:
        """The columns `lat` and `lon` in degrees, with NaN where both cells are empty."""
        lat_text = self.words("lat")
        lon_text = self.words("lon")
        lat = pd.Series(values.degrees(_as_cells(lat_text), "NS"), self.text.index)
        lon = pd.Series(values.degrees(_as_cells(lon_text), "EW"), self.text.index)
        is_on_earth = (lat.abs() <= 90) & (lon.abs() <= 180)
        is_given = lat_text.notna() | lon_text.notna()
        written = lat_text.fillna("nothing") + " and " + lon_text.fillna("nothing")
        for line, both in written[is_given & ~is_on_earth].items():
            reason = f"its lat and lon, {both}, are not degrees; write both as in -122.0811"
            self.bad_lines.reasons.setdefault(line, reason)
        return lat, lon

    def times(
        self, columns: Sequence[str], timezone: str | None, date_order: DateOrder | None, whole_days: pd.Series
    ) -> list[TypedTimes]:
        """Some columns of times. They are read together, since a date in one can settle how the others are written.

        A date with no clock makes a bad line, unless the line is among those that are about `whole_days`.
        """
        text = pd.concat({column: self.words(column) for column in columns}, names=["column", "line"])
        line = text.index.get_level_values("line")
        may_be_date = whole_days.reindex(line).to_numpy(bool)
        if self.sheet and self.sheet.counts_from_1904:
            text[:] = serials_from_1904(_as_cells(text)).to_pylist()
        text = text.mask(may_be_date, text.str.replace(_MIDNIGHT, "", regex=True))
        date = text.str.removesuffix(".0").str.rstrip(".日")
        readings = dates.readings_of(date.fillna("").str.upper())
        is_date = dates.is_a_date(readings) & ~text.str.contains(":")
        self.bad_lines.add(
            pd.Series(is_date.to_numpy() & ~may_be_date, line),
            "it has a date with no time of day; write one, as in 2024-01-31 10:00, or 2024-01-31T00:00 for midnight",
        )
        micros = self._instants(text.mask(is_date, date + " 12:00Z"), line, timezone, date_order)

        has_typed_seconds = text.str.contains(r"^[^:]*:\d\d:|\d{6}") & ~text.str.fullmatch(r"\d{5}[.,]\d+")
        has_no_seconds = (micros % MINUTE_US == 0) & (micros != NO_TIME) & (~has_typed_seconds | bool(self.sheet))
        time = pd.Series(micros.astype("datetime64[us]"), text.index).dt.tz_localize("UTC")
        together = (time, is_date, has_no_seconds & ~is_date)
        rows = len(self.text)
        return [
            TypedTimes(*(series.iloc[place * rows : (place + 1) * rows].droplevel("column") for series in together))
            for place in range(len(columns))
        ]

    def _instants(self, text: pd.Series, line: pd.Index, timezone: str | None, order: DateOrder | None) -> np.ndarray:
        cells = _as_cells(text)
        micros, near_fold, problems = in_utc(read_times(cells, np.zeros(len(cells), np.int64), order), timezone)
        if timezone and near_fold.any():  # such rows are in no order that could tell the two passes of the hour apart
            micros[near_fold] = unfolded(micros[near_fold], np.flatnonzero(near_fold), timezone)
            problems["ambiguous_time"] = near_fold & (micros == NO_TIME)
        problem = first_problem(problems, len(cells))
        for row in np.flatnonzero((micros == NO_TIME) & text.notna()):
            advice = ADVICE[problem[row].as_py()].partition(", or name the right column")[0]
            self.bad_lines.reasons.setdefault(line[row], f"it {advice}")
        return micros


@dataclass(frozen=True)
class _SideLayout(Layout):
    """A side file's lines may leave out any values at their end."""

    @property
    def key_column(self) -> str:
        return next(filter(None, self.columns))

    @property
    def least_width(self) -> int:
        return 1


class Header(NamedTuple):
    """The place of the header among a file's lines, from 0, and the layout that it gives."""

    place: int
    layout: _SideLayout


def read_side_file(
    path: str | Path,
    bad_lines: BadLines,
    needed: Sequence[str],
    optional: Sequence[str] | None = None,
    encoding: str = "utf-8",
) -> SideFile:
    """Read delimited text, Parquet, or the fullest sheet of a workbook that has the `needed` columns.

    Those and the `optional` ones may have any of their usual names. Other columns are read only if `optional` is None.
    """
    try:
        tables = [
            (text, header, sheet)
            for text, sheet in _texts(Path(path), encoding)
            if (header := find_header(text, needed, optional))
        ]
        if not tables:
            wanted = ", ".join([*needed, *(optional or ())])
            lacking = f"it has no header with {' and '.join(needed)}"
            raise InputError(f"{lacking}; begin it with the line {wanted}, and save it as {encoding} or xlsx")
        text, header, sheet = max(tables, key=lambda table: table[0].count("\n"))
        cells = _cells(text, header, bad_lines)
    except Exception as error:
        raise InputError(f"{path}: {explained(error)}") from None
    if len(cells) and str(cells[needed[0]].iloc[-1]).casefold().rstrip(":") in _TOTAL:
        cells = cells.iloc[:-1]
    is_garbled = cells.apply(lambda column: column.str.contains("\ufffd")).any(axis="columns")
    bad_lines.add(is_garbled, f"it is not in {encoding}; save the file as {encoding} or xlsx")
    return SideFile(bad_lines.dropped_from(cells), bad_lines, header.layout.separator, sheet)


def _texts(path: Path, encoding: str) -> list[tuple[str, workbooks.Sheet | None]]:
    """Each table in a file as delimited text."""
    if path.suffix.lower() in workbooks.EXTENSIONS:
        return [(sheet.text, sheet) for sheet in workbooks.sheets(path.resolve(strict=True), bare_dates=True)]
    if path.suffix.lower() == ".parquet":
        return [(pd.read_parquet(path).convert_dtypes().to_csv(index=False), None)]
    with Source(path.name, "diary", "", path.stat().st_size, lambda: path.open("rb")).open() as stream:
        return [("".join(blocks(stream, encoding)), None)]


def find_header(text: str, needed: Sequence[str], optional: Sequence[str] | None) -> Header | None:
    """The first of the widest lines that name the needed columns. A title may name some, but is narrower."""
    found = []
    for place, line in enumerate(head_lines(text)):
        for separator in [mark for mark in SEPARATORS if mark in line] or [","]:
            headers = split(line, separator)
            columns = _columns(headers, [*needed, *(optional or ())], keeps_others=optional is None)
            if set(needed) <= set(columns):
                layout = _SideLayout("side", columns=columns, headers=tuple(headers), separator=separator)
                found.append(Header(place, layout))
    return max(found, key=lambda header: sum(map(bool, header.layout.headers)), default=None)


def _columns(headers: Sequence[str], wanted: Sequence[str], *, keeps_others: bool) -> tuple[str, ...]:
    """Each header's column: a wanted one that it names, in its own or else in a usual way, or the header itself."""
    by_spelling = {comparable(column): column for column in wanted}
    named = [by_spelling.get(comparable(header)) for header in headers]
    usual = ["subject" if column == "id" else column for column in recognise(headers, {})]
    columns = []
    for header, its_name, its_usual_name in zip(headers, named, usual, strict=True):
        if its_name is None and its_usual_name in wanted and its_usual_name not in named:
            its_name = its_usual_name
        other_name = re.sub(r"\W+", "_", header.casefold()).strip("_") if keeps_others else ""
        columns.append(its_name or other_name)
    return tuple(columns)


def _cells(text: str, header: Header, bad_lines: BadLines) -> pd.DataFrame:
    """The cells below the header, indexed by line."""
    names = list(filter(None, header.layout.columns))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"it has two columns named {repeated[0]}; rename one")
    marked = tuple(name and f"{name} column" for name in header.layout.columns)  # so that none is called `line`
    layout = replace(header.layout, columns=marked)
    body = text.split("\n", header.place + 1)[-1].encode()
    chunk = Chunk(layout, body, "", header.place + 2, body.count(b"\n"))
    for line in lines_with_open_quotes(chunk):
        bad_lines.reasons[line] = "it opens a quote that it does not close"
    table, _ = split_chunks([chunk])
    rows = table.to_pandas().set_index("line")
    if "wrong_field_count" in rows:
        advice = f"it has more values than the header; put quotes around any that hold {layout.separator!r}"
        bad_lines.add(rows.wrong_field_count, advice)
    return pd.DataFrame({name: _trimmed(rows[f"{name} column"].astype("str")) for name in names})


def _trimmed(text: pd.Series) -> pd.Series:
    """Text with its accents composed, and without padding. Quotes that follow a space are still there to remove."""
    text = text.str.replace(r'^\s+"(.*)"\s*$', r"\1", regex=True).str.strip().str.strip("\u200b")
    text = text.str.replace("\u00a0", " ").str.normalize("NFC")
    return text.mask(text == "")


def _as_cells(text: pd.Series) -> pa.Array:
    return pa.array(text.tolist(), pa.string(), from_pandas=True)
