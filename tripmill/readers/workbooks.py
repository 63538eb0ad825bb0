"""Spreadsheets. Each sheet is turned into delimited text, and read as that."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineSheet, CalamineWorkbook

from tripmill.errors import InputError
from tripmill.readers import limits

EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')


def sheets(path: Path) -> Iterator[str]:
    """Each sheet as comma-separated text, with a line for each of its rows."""
    if is_zipfile(path):
        _check_size(path)
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            rows, text = _rows(workbook.get_sheet_by_name(name, load_merged_cells=path.suffix != ".ods")), io.StringIO()
            has_times = any(isinstance(cell, datetime) for row in rows for cell in row)
            written = ([_text(cell, has_times=has_times) for cell in row] for row in rows)
            csv.writer(text, lineterminator="\n").writerows(written)
            yield text.getvalue()


def _check_size(path: Path) -> None:
    with ZipFile(path) as archive:
        limits.check_expansion(path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                for letters, rows in _LAST_CELL.findall(member.read(4096)):
                    columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
                    if columns * int(rows) > limits.SHEET_CELLS:
                        raise InputError(f"a sheet spans more than {limits.SHEET_CELLS:,} cells; delete stray ones")


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    """The cells. One that is merged down several rows, as a subject often is, holds for each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: object, *, has_times: bool) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else repr(cell)
    if type(cell) is date and has_times:  # midnight comes as a bare date
        return f"{cell} 00:00:00"
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return " ".join(str(cell).splitlines())
