"""A selection as an Excel workbook: one sheet of rows, and one that says what their columns mean."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from tripmill.errors import TripmillError, UsageError
from tripmill.exports.codebook import CODEBOOK, codebook_of
from tripmill.exports.selection import Selection

# Excel's own limits.
MOST_ROWS = 1_048_575  # beneath the header
MOST_CHARACTERS = 32_767  # in a cell
EXACT_BELOW = 10**15  # it keeps 15 digits, so a longer id must be text

COLUMN_WIDTH = 23  # in characters; a time fits
_NUMBER_FORMATS = {datetime: 'yyyy-mm-dd hh:mm:ss "UTC"', date: "yyyy-mm-dd", str: "@"}
_ADVICE = "export it as .csv or .parquet"

Sheet = tuple[list[str], Iterable[pa.RecordBatch]]
"""The columns to write, and the rows."""


def write_workbook(selection: Selection, path: Path) -> None:
    """Times are UTC, since a cell holds no zone. Geometry is left out, since a cell holds too little."""
    table = selection.table
    count = selection.count()
    if count > MOST_ROWS:
        raise UsageError(f"{table.name} has {count:,} rows, and a sheet holds {MOST_ROWS:,}; {_ADVICE}")
    columns = [name for name in table.names if name not in selection.stored_geometries]
    sheets: dict[str, Sheet] = {table.name: (columns, selection.rows())}
    if table is not CODEBOOK:
        sheets[CODEBOOK.name] = (CODEBOOK.names, codebook_of([table]).to_batches())
    write_sheets(path, sheets, is_large=count > MOST_ROWS // 2)


def write_sheets(path: Path, sheets: dict[str, Sheet], *, is_large: bool) -> None:
    """A workbook of these sheets, by name."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {
        "constant_memory": True,
        "tmpdir": path.parent,
        "remove_timezone": True,
        "nan_inf_to_errors": True,
        "use_zip64": is_large,  # only a large sheet needs it, and some programs cannot read it
    }
    try:
        with Workbook(path, options) as book:
            for name, (columns, batches) in sheets.items():
                _add_sheet(book, name, columns, batches)
    except FileCreateError as error:
        raise TripmillError(f"{path.name} could not be written: {error}") from error


def _add_sheet(book: Any, name: str, columns: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    sheet = book.add_worksheet(name)
    styles = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _NUMBER_FORMATS.items()}
    sheet.add_write_handler(str, _write_text)
    sheet.set_column(0, len(columns) - 1, COLUMN_WIDTH)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
    for row_number, row in enumerate(_rows_of(batches, columns), start=1):
        for column_number, value in enumerate(row):
            if isinstance(value, int) and abs(value) >= EXACT_BELOW:
                value = str(value)
            sheet.write(row_number, column_number, value, styles.get(type(value)))


def _rows_of(batches: Iterable[pa.RecordBatch], columns: list[str]) -> Iterator[tuple[Any, ...]]:
    for batch in batches:
        values_by_column = batch.select(columns).to_pydict().values()
        yield from zip(*values_by_column, strict=True)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> Any:
    """Write text as text: never as a formula, a link, a number or markup."""
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"row {row} has a text longer than a cell holds ({MOST_CHARACTERS:,}); {_ADVICE}")
    if text.startswith("<r>"):
        # XlsxWriter would paste this into the file as its own XML. Given in three pieces, it is escaped.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    return sheet.write_string(row, column, text, style)
