"""Spreadsheets. Each sheet is turned into delimited text, and read as that."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.chunks import Chunk
from tripmill.readers.delimited import DelimitedReader, head_lines, looks_like_record
from tripmill.readers.layouts import Layout, NoHeader
from tripmill.readers.sources import Role

EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_SHEET_HEAD_BYTES = 4096  # a sheet states its last cell at its top


def chunks(path: Path, subject: str, expected: Role, reader: DelimitedReader) -> list[Chunk]:
    """A chunk for every sheet that has a header. Lines are numbered on from one such sheet to the next."""
    found: list[Chunk] = []
    errors: list[NoHeader] = []
    headerless_sheets: dict[int, list[str]] = {}
    first_line = 1
    for number, text in enumerate(sheets(path), 1):
        try:
            found += reader.chunks(iter([text]), subject, expected, first_line=first_line)
            first_line += text.count("\n")
        except NoHeader as error:
            errors.append(error)
            headerless_sheets[number] = head_lines(text)
    if errors and not found:
        raise max(errors, key=lambda error: error.columns_found)
    layouts = [chunk.layout for chunk in found]
    _refuse_mixed_sheets(layouts)
    _refuse_records_without_header(headerless_sheets, layouts)
    return [chunk._replace(layout=replace(chunk.layout, format="xlsx")) for chunk in found]


def _refuse_mixed_sheets(layouts: list[Layout]) -> None:
    if len({layout.role for layout in layouts}) > 1:
        raise InputError("it has sheets of fixes and sheets of a diary; save them as two files")
    if len(layouts) > 1 and not all("subject" in layout.columns for layout in layouts):
        raise InputError("it has several sheets with no subject column; add one, or save each as a file")


def _refuse_records_without_header(headerless_sheets: dict[int, list[str]], layouts: list[Layout]) -> None:
    """A sheet of notes is passed over, but one that continues another sheet's records must not be."""
    for number, lines in headerless_sheets.items():
        if any(looks_like_record(line, layout) for line in lines for layout in layouts):
            raise InputError(f"its sheet {number} has records but no header; copy the header to it, or delete it")


def sheets(path: Path) -> Iterator[str]:
    """Each sheet as comma-separated text, with a line for each of its rows."""
    if is_zipfile(path):
        _check_size(path)
    knows_merged_cells = path.suffix != ".ods"
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=knows_merged_cells)
            yield _as_csv(_rows(sheet))


def _check_size(path: Path) -> None:
    with ZipFile(path) as archive:
        limits.check_expansion(path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                last_cells = _LAST_CELL.findall(member.read(_SHEET_HEAD_BYTES))
            if any(_column_number(column) * int(row) > limits.SHEET_CELLS for column, row in last_cells):
                raise InputError(f"a sheet spans more than {limits.SHEET_CELLS:,} cells; delete stray ones")


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    """The cells. One that is merged down several rows, as a subject often is, is repeated in each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]  # unlike an index, a slice may lie past the row's end
    return rows


def _as_csv(rows: list[list[Any]]) -> str:
    has_times = any(isinstance(cell, datetime) for row in rows for cell in row)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow([_cell_text(cell, sheet_has_times=has_times) for cell in row])
    return text.getvalue()


def _cell_text(cell: object, *, sheet_has_times: bool) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else repr(cell)
    if type(cell) is date and sheet_has_times:  # calamine gives a time at midnight as a bare date
        return f"{cell} 00:00:00"
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        hours, minutes = divmod(minutes, 60)
        return f"{hours}:{minutes:02}:{seconds:02}"
    return " ".join(str(cell).splitlines())
