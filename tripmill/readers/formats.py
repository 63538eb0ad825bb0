"""Telling a file's format from its first bytes, and cutting it into pieces."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tripmill.errors import InputError
from tripmill.readers import google, gpx, layers, nmea, workbooks
from tripmill.readers.delimited import Delimited, blocks
from tripmill.readers.layouts import NoHeader, Piece, pieces_of, subject_by_name
from tripmill.readers.sources import Source
from tripmill.settings.input import InputSettings

_HEAD_BYTES = 4096
_MARKS = {
    "parquet": rb"PAR1",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "layer": rb"SQLite format 3\0|\0\0\x27\x0a|fgb\x03",
    "packed": rb"BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar",
    "xml": rb"\s*<[?!\w]",
    "json": rb'\s*(\{\s*["}]|\[\s*[{\]])',
}
_FORMAT = re.compile(b"|".join(b"(?P<%s>%s)" % (name.encode(), mark) for name, mark in _MARKS.items()))
_SENTENCE = re.compile(
    rb"\$(G[A-Z]{4}|[A-Z]{2}(GGA|GNS|GLL|RMC|ZDA)),"
)  # any talker, such as BeiDou or a ship's bridge
_READABLE = "tripmill reads delimited text, xlsx, Parquet, GPX, NMEA, Google location history and point layers"


class Formats:
    """Opens files of any format. Those that have to be copied go under `scratch`."""

    def __init__(self, settings: InputSettings, scratch: Path, present: Iterable[Source]) -> None:
        self._settings, self._scratch, self._delimited = settings, scratch, Delimited(settings)
        self._namesakes = Counter(source.file_name for source in present)

    def pieces(self, source: Source) -> Iterator[Piece]:
        """The file's records, in pieces of bounded size. Any error means that the file is unreadable."""
        subject = subject_by_name(source, self._settings)
        with source.open() as stream:
            if stream.peek(3).startswith(codecs.BOM_UTF8):
                stream.read(3)
            head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
            kind = found.lastgroup if (found := _FORMAT.match(head)) else None
            if source.file_name.lower().endswith(".gpx") or (kind == "xml" and re.search(rb"[<:]gpx", head)):
                stream.read(len(head) - len(head.lstrip()))
                yield from pieces_of(gpx.GPX, gpx.rows(stream), subject)
            elif kind is None and b"$" in head and _SENTENCE.search(head):
                yield from pieces_of(nmea.NMEA, nmea.rows(blocks(stream, "ascii")), subject)
            elif kind is None:
                yield from self._delimited.pieces(blocks(stream, self._settings.encoding), subject, source.role)
            elif kind == "json" and google.MARKS.search(head):
                self._refuse_namesakes(source)
                yield from pieces_of(google.GOOGLE, google.rows(stream), subject)
            elif kind == "parquet" and source.crc is None and stream.seekable():
                yield from layers.parquet_pieces(stream, subject, source.role, self._settings)
            else:
                yield from self._from_copy(source, subject, kind, head)

    def _from_copy(self, source: Source, subject: str, kind: str, head: bytes) -> Iterator[Piece]:
        if kind == "packed" or (kind == "workbook" and not source.file_name.lower().endswith(workbooks.EXTENSIONS)):
            raise InputError("it is an archive, but not a .zip or .gz; unpack it, or give it its extension")
        is_layer = kind == "layer" or b'"Feature' in head or (kind == "xml" and b"<kml" in head)
        if kind in ("xml", "json") and not is_layer:
            raise InputError(f"it is {kind.upper()} of a kind that is not known; {_READABLE}")
        with source.copied(self._scratch, {"json": ".geojson", "xml": ".kml"}.get(kind)) as path:
            if kind == "workbook":
                yield from self._sheets(path, subject, source)
            else:
                read = layers.parquet_pieces if kind == "parquet" else layers.layer_pieces
                yield from read(path, subject, source.role, self._settings)

    def _sheets(self, path: Path, subject: str, source: Source) -> Iterator[Piece]:
        """Every sheet that has a header. Lines are numbered on from one such sheet to the next."""
        tables: list[list[Piece]] = []
        faults: list[NoHeader] = []
        line = 1
        for text in workbooks.sheets(path):
            try:
                tables += filter(None, [list(self._delimited.pieces(iter([text]), subject, source.role, line=line))])
                line += text.count("\n")
            except NoHeader as fault:
                faults.append(fault)
        if not tables and faults:
            raise max(faults, key=lambda fault: fault.columns_found)
        layouts = [table[0].layout for table in tables]
        if len({layout.role for layout in layouts}) > 1:
            raise InputError("it has sheets of fixes and sheets of a diary; save them as two files")
        if len(tables) > 1 and not all("subject" in layout.columns for layout in layouts):
            raise InputError("it has several sheets with no subject column; add one, or save each as a file")
        return (piece._replace(layout=replace(piece.layout, format="xlsx")) for piece in chain(*tables))

    def _refuse_namesakes(self, source: Source) -> None:
        """Google gives everyone's export the same name, which must not make one subject of them."""
        if self._settings.subject_from == "name" and self._namesakes[source.file_name] > 1:
            raise InputError('another export has the same name; rename it, or set input.subject_from to "folder"')
