"""Splitting delimited text into a table of cells, so that each row knows its line and no record goes missing."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tripmill.kernels import Ints
from tripmill.readers import limits, values
from tripmill.readers.chunks import Chunk
from tripmill.readers.delimited import split
from tripmill.readers.layouts import Layout


def split_chunks(chunks: list[Chunk]) -> tuple[pa.Table, Ints]:
    """The cells of some chunks of text that have one layout, and how many rows each chunk gave.

    The table has a column of text for each column that the layout reads, and the `line` of each row in its file.
    """
    layout = chunks[0].layout
    text = b"".join(_with_one_record_a_line(chunk.body, layout)[0] for chunk in chunks)
    cells = _row_for_every_line(text, layout)
    place_in_text = _places_of_records(cells, text, layout)
    if len(place_in_text) < len(cells):
        cells = cells.take(place_in_text)

    chunk_bounds = np.cumsum([0, *(chunk.line_count for chunk in chunks)])
    rows_per_chunk = np.diff(np.searchsorted(place_in_text, chunk_bounds))
    first_lines = np.array([chunk.first_line for chunk in chunks])
    line = place_in_text + np.repeat(first_lines - chunk_bounds[:-1], rows_per_chunk)
    return cells.append_column("line", pa.array(line)), rows_per_chunk


def lines_with_open_quotes(chunk: Chunk) -> list[int]:
    """The lines of a chunk of text that open a quote and never close it. Each is split as if it had no quotes."""
    _, places = _with_one_record_a_line(chunk.body, chunk.layout)
    return [chunk.first_line + place for place in places]


def _lines(text: bytes) -> pa.Array:
    return pc.split_pattern(pa.array([text]), "\n").flatten()


def _separator_pattern(layout: Layout) -> str:
    return f"\\x{ord(layout.separator):02x}"


def _with_one_record_a_line(text: bytes, layout: Layout) -> tuple[bytes, list[int]]:
    """The text with no quote left open at the end of a line, and the places of the lines that lost their quotes.

    The text keeps its number of lines.
    """
    if layout.separator == " ":
        text = re.sub(rb"[ \t]{2,}", b" ", text)
        text = re.sub(rb"(?m)^ | $", b"", text)
    if b'"' not in text:
        return text, []
    separator = _separator_pattern(layout)
    quoted = '"([^"]|"")*"'
    unquoted = f'[^"{separator}][^{separator}]*'
    value = f"({quoted})?({unquoted})?"
    lines = _lines(text)
    is_closed = pc.match_substring_regex(lines, f"^{value}({separator}{value})*$")
    if not is_closed.false_count:
        return text, []
    mended: list[bytes] = lines.to_pylist()
    unquoted_places = []
    for place in pc.indices_nonzero(pc.invert(is_closed)).to_pylist():
        was_moved_up = not mended[place]
        if not was_moved_up and not _joined_up(mended, place, layout):
            mended[place] = mended[place].replace(b'"', b"")
            unquoted_places.append(place)
    return b"\n".join(mended), unquoted_places


def _joined_up(lines: list[bytes], first: int, layout: Layout) -> bool:
    """Whether later lines complete a line that leaves a quote open. If so, they are moved up to it and left empty."""
    following = (line.decode() + "\n" for line in lines[first : first + limits.QUOTED_LINES])
    reader = csv.reader(following, delimiter=layout.separator, strict=True)
    try:
        width = len(next(reader))
    except csv.Error:
        return False
    is_complete = layout.least_width <= width <= len(layout.columns)
    past = first + reader.line_num
    # Two stray quotes look like one long value, but the lines that they span are records.
    is_whole_record = [line.count(layout.separator.encode()) + 1 >= width for line in lines[first:past]]
    if not is_complete or any(is_whole_record[1:-1]) or (is_whole_record[0] and is_whole_record[-1]):
        return False
    lines[first] = b" ".join(lines[first:past])
    lines[first + 1 : past] = [b""] * (past - first - 1)
    return True


def _row_for_every_line(text: bytes, layout: Layout) -> pa.Table:
    """Arrow splits the lines that have the layout's width. The others are split here and put back in their places."""
    names = [column or f"unread {place}" for place, column in enumerate(layout.columns)]
    wanted = [column for column in layout.columns if column]
    ragged_lines: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged_lines[row.number - 1] = row.text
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
    if not ragged_lines:
        return cells
    ragged_places = list(ragged_lines)
    regular_places = np.delete(np.arange(len(cells) + len(ragged_lines)), ragged_places)
    ragged_cells = _ragged_cells(list(ragged_lines.values()), layout)
    cells = pa.concat_tables([cells, ragged_cells], promote_options="default")
    return cells.take(np.argsort(np.concatenate([regular_places, ragged_places])))


def _ragged_cells(lines: list[str], layout: Layout) -> pa.Table:
    """The cells of lines that have another width than the layout.

    Such a line is sound if it only adds empty values, or leaves out optional ones. Any other gives no cells,
    and has the problem `wrong_field_count`.
    """
    width = len(layout.columns)
    least_width = layout.least_width
    rows = []
    is_wrong = []
    for line in lines:
        row = split(line, layout.separator)
        is_too_short = any(row) and len(row) < least_width
        is_too_long = any(row[width:])
        is_wrong.append(is_too_short or is_too_long)
        kept = [] if is_wrong[-1] else row
        rows.append(kept + [""] * (width - len(kept)))
    cells = {
        column: pa.array([row[place] or None for row in rows], pa.string())
        for place, column in enumerate(layout.columns)
        if column
    }
    return pa.table(cells | {"wrong_field_count": is_wrong})


def _places_of_records(cells: pa.Table, text: bytes, layout: Layout) -> Ints:
    """The places of the lines that are records. Blank lines are not, nor are headers that recur in joined files."""
    places = np.arange(len(cells))
    key_header = layout.headers[layout.columns.index(layout.key_column)] if layout.headers else ""
    has_no_key = pc.is_in(cells[layout.key_column], pa.array([None, " ", key_header, " " + key_header]))
    suspects = pc.indices_nonzero(has_no_key).to_numpy()
    if not len(suspects):
        return places
    lines = _lines(text).take(suspects)
    # DOS programs end a file with the character 1a.
    is_no_record = pc.match_substring_regex(lines, f'^[\\s"\\x1a{_separator_pattern(layout)}]*$')
    if key_header:
        is_no_record = pc.or_(is_no_record, pc.match_substring(lines, key_header))
    return np.delete(places, suspects[values.mask(is_no_record)])
