"""Small inputs, and shorthand for what is expected of them."""

import io
import zipfile
from functools import reduce
from operator import xor

import pandas as pd
import xlsxwriter

HEADER = "subject,time,lat,lon\n"
ROWS = ["007,2024-01-31T10:00:00Z,48.2,-16.4\n", "007,2024-01-31T10:00:05Z,48.25,-16.45\n"]
PLAIN = HEADER + "".join(ROWS)
READ = [("007", "2024-01-31 10:00:00", 48.2, -16.4), ("007", "2024-01-31 10:00:05", 48.25, -16.45)]


def utc(times):
    return [None if pd.isna(time) else str(time.tz_localize(None)) for time in times]


def seen(fixes):
    """The subject, time and position of each record that has no problem."""
    good = fixes[fixes.problem.isna()]
    return list(zip(good.subject, utc(good.time), good.lat.round(7), good.lon.round(7), strict=True))


def problems(records):
    return records.dropna(subset="problem").set_index("line").problem.to_dict()


def timed(*times, subject="a"):
    return HEADER + "".join(f'{subject},"{time}",48.2,16.4\n' for time in times)


def sentences(*bodies):
    return "".join(f"${body}*{reduce(xor, body.encode()):02X}\r\n" for body in bodies)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(options=(), **sheets):
    buffer = io.BytesIO()
    options = {"default_date_format": "yyyy-mm-dd hh:mm:ss", "in_memory": True} | dict(options)
    with xlsxwriter.Workbook(buffer, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()
