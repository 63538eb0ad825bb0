"""Telling a file's format from its first bytes, and handing it to the module that reads that format."""

import io
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZipFile

from tripmill.errors import InputError
from tripmill.readers import json_exports, json_files, kml, layers, limits, nmea, timelines, workbooks, xml_files
from tripmill.readers.chunks import Chunk, chunks_of_rows
from tripmill.readers.delimited import DelimitedReader, blocks
from tripmill.readers.geometries import with_coordinates
from tripmill.readers.layouts import NoHeader
from tripmill.readers.sources import Source
from tripmill.readers.subjects import is_in_recorders_store, subject_from_path
from tripmill.settings.input import InputSettings

_HEAD_BYTES = 4096
_PIECE_SIZE = 1 << 16
_CONTROL_CHARACTERS = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROL_SHARE = 0.03  # random bytes have three times as many
_EXPORT_IT = "export the track as CSV or GPX"


class _Kind(NamedTuple):
    """A kind of file. One with `advice` cannot be read."""

    name: str
    signature: str
    """How it begins. A binary file's bytes are matched as if they were Latin-1."""
    description: str
    advice: str | None = None


_BINARY_KINDS = (
    _Kind("parquet", "PAR1", "Parquet"),
    _Kind("fit", r"[\x0c\x0e].{7}\.FIT", "a FIT file"),
    _Kind("office", r"PK\x03\x04|\xd0\xcf\x11\xe0", "an archive or a workbook", "unpack it, or give it its extension"),
    _Kind("layer", r"SQLite format 3\0|\0\0\x27\x0a|fgb\x03", "a GeoPackage, a shapefile or FlatGeobuf"),
    _Kind(
        "archive",
        r"BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar",
        "an archive, but not a .zip or .gz",
        "unpack it",
    ),
    _Kind("picture", r"%PDF|\x89PNG|\xff\xd8\xff", "a document or a picture", f"remove it, or {_EXPORT_IT}"),
)
_TEXT_KINDS = (
    _Kind("track", r"\s*(<[?!].*)?<(\w+:)?gpx", "GPX"),
    _Kind("track", r"\s*(<[?!].*)?<(\w+:)?TrainingCenterDatabase", "TCX"),
    _Kind("kml", r"\s*(<[?!].*)?<(\w+:)?kml", "KML"),
    _Kind(
        "page",
        r"(?i:\s*(<[?!].*)?<(!doctype html|html|head|body|error)\b)",
        "a web page, such as an error or a sign-in page that was saved in place of the data",
        "download the file again",
    ),
    _Kind("xml", r"\s*<[?!\w]", "XML of a kind that is not known", _EXPORT_IT),
    _Kind("json", r'\s*(\{\s*["}]|\[\s*[{\[\]])', "JSON"),
    _Kind("recorder", r"\d{4}-\S+\t[^\t\n]*\t\{", "a file of the OwnTracks Recorder"),
    _Kind("nmea", r".*?(\$(G[A-Z]{4}|[A-Z]{2}(GGA|GNS|GLL|RMC|ZDA)),|![A-Z]{2}VD[MO],\d)", "NMEA or AIS sentences"),
)
_WORKBOOK = _Kind("workbook", "", "a workbook")
_KMZ = _Kind("kmz", "", "KMZ")
_GPX = _TEXT_KINDS[0]
_DELIMITED = _Kind("delimited", "", "delimited text")
_NOISE = _Kind("noise", "", "binary data in no format that tripmill reads", _EXPORT_IT)


def _kind_of(head: bytes, file_name: str, encoding: str) -> tuple[_Kind, str | None]:
    """The kind of a file that begins with `head`, and the encoding of its text.

    That is None for a file which shows its kind as it is stored. XML, JSON and NMEA state or fix their own encoding.
    """
    file_name = file_name.lower()
    if kind := _first_that_matches(_BINARY_KINDS, head.decode("latin-1")):
        if kind.name == "office" and file_name.endswith((*workbooks.EXTENSIONS, ".kmz")):
            return _KMZ if file_name.endswith(".kmz") else _WORKBOOK, None
        return kind, None
    for its_encoding in (None, encoding):
        text = head.decode(its_encoding or "utf-8", "replace").lstrip("\ufeff")
        if kind := _first_that_matches(_TEXT_KINDS, text):
            return _GPX if kind.name == "xml" and file_name.endswith(".gpx") else kind, its_encoding
        if encoding == "utf-8":
            break
    return (_GPX, None) if file_name.endswith(".gpx") else (_DELIMITED, encoding)


def _first_that_matches(kinds: Iterable[_Kind], text: str) -> _Kind | None:
    may_be_sentences = "$" in text or "!" in text  # searching for sentences is slow
    kinds = (kind for kind in kinds if may_be_sentences or kind.name != "nmea")
    return next((kind for kind in kinds if re.match(kind.signature, text, re.DOTALL)), None)


class Formats:
    """Opens files of any format.

    Temporary files go under `scratch`. `present` lists every file under the input paths, whether it is to be read or
    not. Few formats need that list.
    """

    def __init__(self, settings: InputSettings, scratch: Path, present: Callable[[], Iterable[Source]]) -> None:
        self.scratch = scratch
        self._settings = settings
        self._delimited = DelimitedReader(settings)
        self._files_by_name = cache(lambda: Counter(source.file_name for source in present()))

    def with_subject(self, header: str) -> "Formats":
        """These formats as they would be if `input.names` gave this header for the subject."""
        formats = copy(self)
        formats._settings = self._settings.model_copy(update={"names": {**self._settings.names, "subject": header}})
        formats._delimited = DelimitedReader(formats._settings)
        return formats

    def chunks(self, source: Source, *, only_its_start: bool = False) -> Iterator[Chunk]:
        """The file's records, in chunks of bounded size. Any error means that the file is unreadable."""
        chunks = with_coordinates(self._chunks(source))
        for first in chunks:
            whole = chain([first], () if only_its_start else chunks)
            if first.layout.format == "google":
                self._refuse_exports_of_one_name(source, first.subject)
            yield from timelines.reconciled(whole, self.scratch) if first.has("until") or first.has("device") else whole
            return

    def with_its_kind(self, problem: str, source: Source) -> str:
        """Why a file is unreadable, and what it seems to be."""
        with suppress(Exception), source.open() as stream:
            head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
            kind, _ = _kind_of(head, source.file_name, self._settings.encoding)
            if head.strip() and not problem.startswith("it seems to be"):
                return f"{problem} (the file seems to be {kind.description})"
        return problem

    def _chunks(self, source: Source) -> Iterator[Chunk]:
        subject = subject_from_path(source, self._settings)
        table_of = (subject, source.role, self._settings)
        with source.open() as stream:
            head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
            kind, encoding = _kind_of(head, source.file_name, self._settings.encoding)
            match kind.name:
                case "delimited":
                    try:
                        yield from self._delimited.chunks(blocks(stream, self._settings.encoding), subject, source.role)
                    except NoHeader as error:
                        is_noise = len(_CONTROL_CHARACTERS.findall(head)) > _MOST_CONTROL_SHARE * len(head)
                        raise (_refusal(_NOISE) if is_noise else error) from None
                case "track":
                    track = xml_files.track_of(head.decode(encoding or "utf-8", "replace")) or xml_files.GPX
                    yield from chunks_of_rows(track.layout, xml_files.rows(track, _pieces(stream, encoding)), subject)
                case "kml":
                    yield from kml.chunks(_pieces(stream, encoding), *table_of)
                case "kmz":
                    with source.copied(self.scratch) as path, ZipFile(path) as archive:
                        yield from kml.chunks(_pieces(_main_document(archive, source.size), None), *table_of)
                case "json":
                    yield from self._json(source, subject, encoding)
                case "recorder":
                    entries = json_files.recorder_entries(_lines(source, encoding, "\t"))
                    yield from self._export(json_exports.OWNTRACKS, entries, source, subject)
                case "nmea":
                    yield from self._sentences(source, subject, encoding)
                case "fit":
                    from tripmill.readers import fit

                    yield from chunks_of_rows(fit.LAYOUT, fit.rows(stream), subject)
                case "parquet" if source.crc is None and stream.seekable():  # it is neither zipped nor gzipped
                    yield from layers.parquet_chunks(stream, *table_of)
                case "parquet":
                    with source.copied(self.scratch) as path:
                        yield from layers.parquet_chunks(path, *table_of)
                case "workbook":
                    with source.copied(self.scratch) as path:
                        yield from workbooks.chunks(path, subject, source.role, self._delimited)
                case "layer":
                    with source.copied(self.scratch) as path:
                        yield from layers.layer_chunks(path, *table_of)
                case _:
                    raise _refusal(kind)

    def _json(self, source: Source, subject: str, encoding: str | None) -> Iterator[Chunk]:
        def pieces() -> Iterator[bytes]:
            with source.open() as stream:
                yield from (piece.encode() if isinstance(piece, str) else piece for piece in _pieces(stream, encoding))

        head = next(pieces())
        if export := json_exports.export_of(head.decode(errors="replace")):
            yield from self._export(export, json_files.export_entries(export, head, pieces), source, subject)
        elif head.startswith(b"{") and re.search(rb'"(FeatureCollection|features)"', head):
            with tempfile.NamedTemporaryFile(dir=self.scratch, suffix=".geojson") as copy_in_utf8:
                copy_in_utf8.writelines(pieces())
                copy_in_utf8.flush()
                yield from layers.layer_chunks(Path(copy_in_utf8.name), subject, source.role, self._settings)
        else:
            yield from json_files.table_of_objects(head, pieces, subject, source.role, self._settings)

    def _export(
        self, export: json_exports.Export, entries: Iterator[object], source: Source, subject: str
    ) -> Iterator[Chunk]:
        reads_subjects = self._settings.names.get("subject") != "-" and not is_in_recorders_store(source)
        return json_files.export_chunks(export, entries, subject, reads_subjects=reads_subjects)

    def _sentences(self, source: Source, subject: str, encoding: str | None) -> Iterator[Chunk]:
        """A receiver's own positions, and then those of the ships that it heard by AIS.

        A log of its own positions often has AIS with no times among them, which is passed over.
        """
        from tripmill.readers import ais

        has_own_positions = False
        for chunk in chunks_of_rows(nmea.LAYOUT, nmea.rows(_lines(source, encoding, "$")), subject):
            has_own_positions = True
            yield chunk
        reports = ais.rows(_lines(source, encoding, "!"), timed_only=has_own_positions)
        yield from chunks_of_rows(ais.LAYOUT.under(self._settings), reports, subject)

    def _refuse_exports_of_one_name(self, source: Source, subject: str) -> None:
        """Google gives everyone's export the same name, which must not make one subject of them."""
        is_named_after_file = self._settings.subject_from == "name" and source.file_name.startswith(subject)
        if is_named_after_file and self._files_by_name()[source.file_name] > 1:
            raise InputError('another export has the same name; rename it, or set input.subject_from to "folder"')


def _refusal(kind: _Kind) -> InputError:
    return InputError(f"it seems to be {kind.description}; {kind.advice}")


def _pieces(stream: IO[bytes], encoding: str | None) -> Iterator[bytes | str]:
    """A document in pieces, as text if it has an `encoding`. Parsers allow nothing before its first mark."""
    if encoding:
        text = io.TextIOWrapper(stream, encoding)
        yield text.read(_PIECE_SIZE).lstrip("\ufeff").lstrip()
        yield from iter(lambda: text.read(_PIECE_SIZE), "")
    else:
        yield stream.read(_PIECE_SIZE).removeprefix("\ufeff".encode()).lstrip()
        yield from iter(lambda: stream.read(_PIECE_SIZE), b"")


def _lines(source: Source, encoding: str | None, mark: str) -> Iterator[tuple[int, str]]:
    """A file's lines with their numbers, less those in any block of text that lacks a mark."""
    first_line = 1
    with source.open() as stream:
        for block in blocks(stream, encoding or "utf-8"):
            if mark in block:
                yield from enumerate(block.removesuffix("\n").split("\n"), first_line)
            first_line += block.count("\n")


def _main_document(kmz: ZipFile, packed_bytes: int) -> IO[bytes]:
    documents = [member for member in kmz.infolist() if member.filename.lower().endswith(".kml")]
    if len(documents) != 1:
        raise InputError(f"it holds {len(documents)} KML files; unpack it as a zip archive, and keep those with tracks")
    limits.check_expansion(packed_bytes, documents[0].file_size)
    return kmz.open(documents[0])
