"""A selection as an Excel workbook: one sheet of rows, and one that says what their columns mean."""

from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from tripmill.errors import TripmillError, UsageError
from tripmill.exports.selection import CODEBOOK, Selection, codebook

MOST_ROWS = 1_048_575  # beneath the header
MOST_CHARACTERS = 32_767
EXACT_BELOW = 10**15  # Excel keeps 15 digits, so a longer id must be text
WIDTH_CHARACTERS = 23  # fits a time


def write_workbook(selection: Selection, path: Path) -> None:
    """Times are UTC, since a cell holds no zone. Geometry is left out, since a cell holds too little."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    table = selection.table
    if (count := selection.count()) > MOST_ROWS:
        raise UsageError(
            f"{table.name} has {count:,} rows, and a sheet holds {MOST_ROWS:,}; export it as .csv or .parquet"
        )
    options = {"constant_memory": True, "tmpdir": path.parent, "remove_timezone": True, "nan_inf_to_errors": True}
    try:
        with Workbook(path, options | {"use_zip64": count > MOST_ROWS // 2}) as book:
            _add_sheet(
                book, table.name, [name for name in table.names if name not in selection.shapes], selection.rows()
            )
            if table is not CODEBOOK:
                _add_sheet(book, CODEBOOK.name, CODEBOOK.names, codebook([table]).to_batches())
    except FileCreateError as error:
        raise TripmillError(f"{path.name} could not be written: {error}") from error


def _add_sheet(book: Any, name: str, columns: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    sheet = book.add_worksheet(name)
    shown_as = {datetime: 'yyyy-mm-dd hh:mm:ss "UTC"', date: "yyyy-mm-dd", str: "@"}
    styles = {kind: book.add_format({"num_format": pattern}) for kind, pattern in shown_as.items()}
    sheet.add_write_handler(str, _write_text)
    sheet.set_column(0, len(columns) - 1, WIDTH_CHARACTERS)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
    rows = (row for batch in batches for row in zip(*batch.select(columns).to_pydict().values(), strict=True))
    for number, row in enumerate(rows, 1):
        for place, value in enumerate(row):
            cell = str(value) if isinstance(value, int) and abs(value) >= EXACT_BELOW else value
            sheet.write(number, place, cell, styles.get(type(cell)))


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> Any:
    """Never as a formula, a link, a number or markup."""
    if len(text) > MOST_CHARACTERS:
        raise UsageError(
            f"row {row} has a text longer than a cell holds ({MOST_CHARACTERS:,}); export it as .csv or .parquet"
        )
    if text.startswith("<r>"):  # XlsxWriter would paste this into the file as its own XML
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    return sheet.write_string(row, column, text, style)
