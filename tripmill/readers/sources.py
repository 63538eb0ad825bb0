"""One file or archive member, and the ways to open it."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, cast
from zipfile import ZIP_DEFLATED, ZipFile

from isal import igzip, isal_zlib

from tripmill.errors import InputError
from tripmill.readers import limits

Role = Literal["gps", "diary"]

_GZIP_SIGNATURE = b"\x1f\x8b"
_CHECKSUM_BLOCK_BYTES = 1 << 18


@dataclass(frozen=True)
class Source:
    """One file, or one member of an archive."""

    name: str
    """What tables and messages call it. A member is named as if its archive were a folder."""
    role: Role
    """The setting that led to it. Its content may show it to have the other role."""
    stamp: str
    """Text that changes whenever the content may have changed, known without reading. A member has its archive's."""
    size: int
    open_packed: Callable[[], IO[bytes]]
    """Opens the bytes as they are stored, which may be gzipped."""
    crc: int | None = None
    """The CRC-32 that its archive states, or None if it is in no archive."""
    companions: tuple["Source", ...] = ()
    """The other files of a shapefile."""
    problem: str | None = None
    """Why it cannot be opened."""
    location: str = ""
    """Its path from the project if it lies inside, and otherwise its absolute path. This does not depend on how
    a setting leads to the file, so it is what tells files apart and what names a subject."""

    @property
    def file_name(self) -> str:
        """The last part of the name, less any `.gz`."""
        name = self.name.rpartition("/")[2]
        return name[: -len(".gz")] if name.lower().endswith(".gz") else name

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The content, unpacked if it is gzipped."""
        if self.problem:
            raise InputError(self.problem)
        with cast(io.BufferedReader, self.open_packed()) as stream:
            if stream.peek(len(_GZIP_SIGNATURE)).startswith(_GZIP_SIGNATURE):
                yield io.BufferedReader(_LimitedGzipStream(stream, self.size))
            else:
                yield stream

    def checksum(self) -> str:
        """The size and CRC-32 of the file and of each companion. A file that is in no archive is read for this."""
        crc = self._computed_crc() if self.crc is None else self.crc
        own = f"{self.size}:{crc:08x}"
        return "+".join([own, *(companion.checksum() for companion in self.companions)])

    def _computed_crc(self) -> int:
        crc = 0
        with self.open_packed() as stream:
            while block := stream.read(_CHECKSUM_BLOCK_BYTES):
                crc = isal_zlib.crc32(block, crc)
        return crc

    @contextmanager
    def copied(self, scratch: Path) -> Iterator[Path]:
        """The path of a temporary, unpacked copy, for parsers that need a real file or might write beside it."""
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            for companion in self.companions:
                companion._copy_into(folder)
            yield self._copy_into(folder)

    def _copy_into(self, folder: str) -> Path:
        path = Path(folder, "copy" + Path(self.file_name).suffix.lower())
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path


def open_zip_member(archive: ZipFile, name: str) -> IO[bytes]:
    """Open a member of a zip archive, to be inflated by ISA-L in half the time that zlib takes.

    zipfile has no public way to choose a decompressor, so this replaces a private attribute. If that attribute
    is ever renamed, zlib does the work as usual, and a test fails.
    """
    stream = archive.open(name)
    if archive.getinfo(name).compress_type == ZIP_DEFLATED:
        vars(stream)["_decompressor"] = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS)
    return io.BufferedReader(cast(io.RawIOBase, stream))  # zipfile's own stream lets one peek at only 512 bytes


class _LimitedGzipStream(io.RawIOBase):
    """The content of a gzip stream. It raises `InputError` once it has passed the limit on expansion."""

    def __init__(self, packed: IO[bytes], packed_bytes: int) -> None:
        self._stream = igzip.GzipFile(fileobj=packed)  # type: ignore[no-untyped-call]
        self._packed_bytes = packed_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        limits.check_expansion(self._packed_bytes, self._stream.tell())
        return self._stream.readinto(buffer)
