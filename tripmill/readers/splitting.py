"""Lines of delimited text into a table of cells, in which each row knows its line and none goes missing."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tripmill.kernels import Ints
from tripmill.readers import limits
from tripmill.readers.columns import span_of
from tripmill.readers.delimited import split
from tripmill.readers.layouts import Layout, Piece

_ESSENTIAL = {"time", "date", "lat", "lon", "x", "y", "north_south", "east_west", "subject"}


def cells_of(pieces: list[Piece]) -> pa.Table:
    """The records of some pieces of one layout, in order, with the `piece` and `line` that each came from."""
    layout = pieces[0].layout
    if not isinstance(pieces[0].body, bytes):
        owner = np.repeat(np.arange(len(pieces)), [len(piece.body) for piece in pieces])
        return pa.concat_tables(piece.body for piece in pieces).append_column("piece", pa.array(owner))
    text = b"".join(_one_record_a_line(piece.body, layout) for piece in pieces)
    cells, place = _without_blanks_and_headers(*_parsed(text, layout), text, layout)
    starts = np.cumsum([0, *(piece.lines for piece in pieces)])
    owner = np.repeat(np.arange(len(pieces)), np.diff(np.searchsorted(place, starts)))
    line = place + (np.array([piece.first_line for piece in pieces]) - starts[:-1])[owner]
    return cells.append_column("piece", pa.array(owner)).append_column("line", pa.array(line))


def _one_record_a_line(text: bytes, layout: Layout) -> bytes:
    """Move the rest of a quoted value up to its record's line, and drop the quotes of a line that never closes them."""
    if layout.separator == " ":
        text = re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t]{2,}", b" ", text))
    if b'"' not in text:
        return text
    mark = f"\\x{ord(layout.separator):02x}"
    bare = f'([^"{mark}][^{mark}]*)?'
    value = f'("([^"]|"")*")?{bare}'
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    unclosed = pc.indices_nonzero(pc.invert(pc.match_substring_regex(lines, f"^{value}({mark}{value})*$"))).to_pylist()
    if not unclosed:
        return text
    mended: list[bytes] = lines.to_pylist()
    for first in unclosed:
        if mended[first]:
            _close_quote(mended, first, layout)
    return b"\n".join(mended)


def _close_quote(lines: list[bytes], first: int, layout: Layout) -> None:
    following = (line.decode() + "\n" for line in lines[first : first + limits.QUOTED_LINES])
    reader = csv.reader(following, delimiter=layout.separator, strict=True)
    try:
        whole = len(next(reader)) == len(layout.columns)
    except csv.Error:
        whole = False
    past = first + reader.line_num
    widths = [line.count(layout.separator.encode()) + 1 for line in lines[first + 1 : past - 1]]
    if whole and len(layout.columns) not in widths:  # or else two stray quotes would swallow the records between them
        lines[first:past] = [b" ".join(lines[first:past])] + [b""] * (past - first - 1)
    else:
        lines[first] = lines[first].replace(b'"', b"")


def _parsed(text: bytes, layout: Layout) -> tuple[pa.Table, Ints]:
    """A row for every line, and its place among the lines."""
    names = [column or f"unread {place}" for place, column in enumerate(layout.columns)]
    wanted = [column for column in layout.columns if column]
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    cells = pyarrow.csv.read_csv(
        pa.BufferReader(text or b"\n"),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(text) + 2, column_names=names),
        pyarrow.csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    place = np.arange(len(cells) + len(ragged))
    if ragged:
        cells = pa.concat_tables([cells, _mended(list(ragged.values()), layout)], promote_options="default")
        cells = cells.take(np.argsort(np.concatenate([np.delete(place, list(ragged)), list(ragged)])))
    return cells, place


def _mended(lines: list[str], layout: Layout) -> pa.Table:
    """Rows of another width. They are sound if they only add empty values, or leave out optional ones."""
    width = len(layout.columns)
    if layout.role == "gps":  # a line that ends in a time or position may have been cut in the middle of it
        least = min(width, 2 + max(place for place, column in enumerate(layout.columns) if column in _ESSENTIAL))
    else:
        least = 1 + max(
            place for place, column in enumerate(layout.columns) if column in (span_of(layout.columns) or ())
        )
    rows = [split(line, layout.separator) for line in lines]
    wrong = [any(row) and (len(row) < least or any(row[width:])) for row in rows]
    cells = {
        column: pa.array(
            [
                row[place] or None if place < len(row) and not bad else None
                for row, bad in zip(rows, wrong, strict=True)
            ],
            pa.string(),
        )
        for place, column in enumerate(layout.columns)
        if column
    }
    return pa.table(cells | {"wrong_field_count": wrong})


def _without_blanks_and_headers(cells: pa.Table, place: Ints, text: bytes, layout: Layout) -> tuple[pa.Table, Ints]:
    """Blank lines, and headers that recur where files were joined, are no records."""
    header = layout.headers[layout.columns.index(layout.clock)] if layout.headers else ""
    doubtful = pc.indices_nonzero(pc.is_in(cells[layout.clock], pa.array([None, " ", header, " " + header]))).to_numpy()
    if not len(doubtful):
        return cells, place
    lines = pc.split_pattern(pa.array([text]), "\n").flatten().take(doubtful)
    blank = pc.match_substring_regex(lines, f'^[\\s"\\x1a\\x{ord(layout.separator):02x}]*$')
    no_record = pc.or_(blank, pc.match_substring(lines, header)) if header else blank
    kept = np.delete(place, doubtful[no_record.to_numpy(zero_copy_only=False)])
    return cells.take(kept), kept
