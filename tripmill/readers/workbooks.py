"""Spreadsheets. Each sheet is turned into delimited text, and read as that."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook

from tripmill.errors import InputError
from tripmill.readers import limits
from tripmill.readers.chunks import Chunk
from tripmill.readers.delimited import DelimitedReader, head_lines, looks_like_record
from tripmill.readers.layouts import Layout, NoHeader
from tripmill.readers.sources import Role

EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^/>]*>')  # a cell that has only a format closes its own tag
_SEARCH_BLOCK_BYTES = 1 << 24
_XLSX_SETTINGS = "xl/workbook.xml"
_COUNTS_FROM_1904 = re.compile(rb'date1904="(1|true)"')


class Sheet(NamedTuple):
    """A sheet as comma-separated text, with a line for each of its rows."""

    text: str
    counts_from_1904: bool


def chunks(path: Path, subject: str, expected: Role, reader: DelimitedReader) -> list[Chunk]:
    """A chunk for every sheet that has a header. Lines are numbered on from one such sheet to the next."""
    found: list[Chunk] = []
    errors: list[NoHeader] = []
    headerless_sheets: dict[int, list[str]] = {}
    first_line = 1
    for number, (text, counts_from_1904) in enumerate(sheets(path), 1):
        try:
            for chunk in reader.chunks(iter([text]), subject, expected, first_line=first_line):
                layout = replace(chunk.layout, format="xlsx", counts_from_1904=counts_from_1904)
                found.append(chunk._replace(layout=layout))
            first_line += text.count("\n")
        except NoHeader as error:
            errors.append(error)
            headerless_sheets[number] = head_lines(text)
    if errors and not found:
        raise max(errors, key=lambda error: error.columns_found)
    layouts = [chunk.layout for chunk in found]
    _refuse_mixed_sheets(layouts)
    _refuse_records_without_header(headerless_sheets, layouts)
    return found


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


def sheets(path: Path, *, bare_dates: bool = False) -> Iterator[Sheet]:
    """Each sheet. A time at midnight looks like a date, and is written as one if there are `bare_dates` or no times."""
    counts_from_1904 = False
    if is_zipfile(path):
        with ZipFile(path) as archive:
            _check_size(archive, path.stat().st_size)
            if _XLSX_SETTINGS in archive.namelist():
                counts_from_1904 = bool(_COUNTS_FROM_1904.search(archive.read(_XLSX_SETTINGS)))
    knows_merged_cells = path.suffix != ".ods"
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=knows_merged_cells)
            limits.check_sheet(sheet.total_height + 1, sheet.total_width + 1, limits.EXPANSION * path.stat().st_size)
            yield Sheet(_as_csv(_rows(sheet), bare_dates), counts_from_1904)


def _check_size(archive: ZipFile, packed_bytes: int) -> None:
    """Find each sheet's extent from its cells, since what it states of itself may be wrong or missing."""
    limits.check_expansion(packed_bytes, sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        if not member.filename.startswith("xl/worksheets/"):
            continue
        rows = 0
        columns: set[bytes] = set()
        with archive.open(member) as stream:
            while block := stream.read(_SEARCH_BLOCK_BYTES):
                cells = _FILLED_CELL.findall(block)
                columns.update(column for column, _ in cells)
                rows = int(cells[-1][1]) if cells else rows
        limits.check_sheet(rows, max(map(_column_number, columns), default=0), member.file_size)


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


def _as_csv(rows: list[list[Any]], bare_dates: bool) -> str:
    has_times = not bare_dates and any(isinstance(cell, datetime) for row in rows for cell in row)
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
