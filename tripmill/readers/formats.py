"""Telling a file's format from its first bytes, and handing it to the module that reads that format."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tripmill.errors import InputError
from tripmill.readers import google, gpx, layers, nmea, workbooks
from tripmill.readers.chunks import Chunk, chunks_of_rows
from tripmill.readers.delimited import DelimitedReader, blocks
from tripmill.readers.sources import Source
from tripmill.readers.subjects import subject_from_path
from tripmill.settings.input import InputSettings

_HEAD_BYTES = 4096
_SIGNATURES = {
    "parquet": re.compile(rb"PAR1"),
    "office": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),  # a zip archive, as xlsx and ods are, or xls
    "layer": re.compile(rb"SQLite format 3\0|\0\0\x27\x0a|fgb\x03"),  # GeoPackage, shapefile, FlatGeobuf
    "archive": re.compile(rb"BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|(?s:.{257})ustar"),
    "xml": re.compile(rb"\s*<[?!\w]"),
    "json": re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])'),
}
"""How each kind of file begins. Any other file is taken as text."""

_SUFFIX_FOR_GDAL = {"geojson": ".geojson", "kml": ".kml"}
_READABLE = "tripmill reads delimited text, xlsx, Parquet, GPX, NMEA, Google location history and point layers"


def format_of(head: bytes, file_name: str) -> str:
    """The format of a file that begins with `head`. One that cannot be read raises `InputError`."""
    file_name = file_name.lower()
    kind = next((kind for kind, signature in _SIGNATURES.items() if signature.match(head)), "text")
    if file_name.endswith(".gpx") or (kind == "xml" and gpx.SIGNATURE.search(head)):
        return "gpx"
    if kind == "text":
        return "nmea" if nmea.SIGNATURE.search(head) else "delimited"
    if kind in ("parquet", "layer"):
        return kind
    if kind == "office" and file_name.endswith(workbooks.EXTENSIONS):
        return "workbook"
    if kind in ("office", "archive"):
        raise InputError("it is an archive, but not a .zip or .gz; unpack it, or give it its extension")
    if kind == "json" and google.SIGNATURE.search(head):
        return "google"
    if kind == "json" and b'"Feature' in head:
        return "geojson"
    if kind == "xml" and b"<kml" in head:
        return "kml"
    raise InputError(f"it is {kind.upper()} of a kind that is not known; {_READABLE}")


class Formats:
    """Opens files of any format.

    Temporary files go under `scratch`. `present` is every file under the input paths, whether it is to be read or not.
    """

    def __init__(self, settings: InputSettings, scratch: Path, present: Iterable[Source]) -> None:
        self.scratch = scratch
        self._settings = settings
        self._delimited = DelimitedReader(settings)
        self._files_by_name = Counter(source.file_name for source in present)

    def chunks(self, source: Source) -> Iterator[Chunk]:
        """The file's records, in chunks of bounded size. Any error means that the file is unreadable."""
        subject = subject_from_path(source, self._settings)
        with source.open() as stream:
            head = _head_after_byte_order_mark(stream)
            match format_of(head, source.file_name):
                case "delimited":
                    yield from self._delimited.chunks(blocks(stream, self._settings.encoding), subject, source.role)
                case "gpx":
                    stream.read(len(head) - len(head.lstrip()))  # XML allows nothing before its declaration
                    yield from chunks_of_rows(gpx.LAYOUT, gpx.rows(stream), subject)
                case "nmea":
                    yield from self._sentences(source, subject)
                case "google":
                    self._refuse_exports_of_one_name(source)
                    yield from chunks_of_rows(google.LAYOUT, google.rows(stream), subject)
                case "parquet" if source.crc is None and stream.seekable():  # it is neither zipped nor gzipped
                    yield from layers.parquet_chunks(stream, subject, source.role, self._settings)
                case "parquet":
                    with source.copied(self.scratch) as path:
                        yield from layers.parquet_chunks(path, subject, source.role, self._settings)
                case "workbook":
                    with source.copied(self.scratch) as path:
                        yield from workbooks.chunks(path, subject, source.role, self._delimited)
                case ("layer" | "geojson" | "kml") as format:
                    with source.copied(self.scratch, _SUFFIX_FOR_GDAL.get(format)) as path:
                        yield from layers.layer_chunks(path, subject, source.role, self._settings)

    def _sentences(self, source: Source, subject: str) -> Iterator[Chunk]:
        """A receiver's own positions, and then those of the ships that it heard by AIS.

        A log of its own positions often has AIS with no times among them, which is passed over.
        """
        from tripmill.readers import ais

        has_own_positions = False
        for chunk in chunks_of_rows(nmea.LAYOUT, nmea.rows(self._lines(source, "$")), subject):
            has_own_positions = True
            yield chunk
        reports = ais.rows(self._lines(source, "!"), timed_only=has_own_positions)
        yield from chunks_of_rows(ais.LAYOUT.under(self._settings), reports, subject)

    def _lines(self, source: Source, mark: str) -> Iterator[tuple[int, str]]:
        """A file's lines with their numbers, less those in any block of text that lacks a mark."""
        first_line = 1
        with source.open() as stream:
            for block in blocks(stream, self._settings.encoding):
                if mark in block:
                    yield from enumerate(block.removesuffix("\n").split("\n"), first_line)
                first_line += block.count("\n")

    def _refuse_exports_of_one_name(self, source: Source) -> None:
        """Google gives everyone's export the same name, which must not make one subject of them."""
        if self._settings.subject_from == "name" and self._files_by_name[source.file_name] > 1:
            raise InputError('another export has the same name; rename it, or set input.subject_from to "folder"')


def _head_after_byte_order_mark(stream: io.BufferedReader) -> bytes:
    """Skip any UTF-8 byte-order mark, and look at the bytes that follow without consuming them."""
    if stream.peek(len(codecs.BOM_UTF8)).startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    return stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
