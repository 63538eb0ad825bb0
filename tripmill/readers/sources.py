"""One file or archive member, and the ways to open it."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, cast

from isal import igzip, isal_zlib

from tripmill.errors import InputError
from tripmill.readers import limits

Role = Literal["gps", "diary"]


@dataclass(frozen=True)
class Source:
    """One file or archive member. `role` is the setting that named it; its content has the last word."""

    name: str
    role: Role
    stamp: str
    size: int
    open_packed: Callable[[], IO[bytes]]
    crc: int | None = None
    companions: tuple["Source", ...] = ()
    problem: str | None = None

    @property
    def file_name(self) -> str:
        """The last part of the name, less any `.gz`."""
        name = self.name.rpartition("/")[2]
        return name[:-3] if name.lower().endswith(".gz") else name

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The content, unpacked if it is gzipped."""
        if self.problem:
            raise InputError(self.problem)
        with cast(io.BufferedReader, self.open_packed()) as stream:
            gzipped = stream.peek(2).startswith(b"\x1f\x8b")
            yield io.BufferedReader(_Gunzipped(stream, self.size)) if gzipped else stream

    def checksum(self) -> str:
        """The size and CRC-32 of the content, which an archive states and a plain file is read for."""
        crc = self.crc or 0
        if self.crc is None:
            with self.open_packed() as stream:
                while block := stream.read(1 << 18):
                    crc = isal_zlib.crc32(block, crc)
        return "+".join([f"{self.size}:{crc:08x}", *(part.checksum() for part in self.companions)])

    @contextmanager
    def copied(self, scratch: Path, suffix: str | None = None) -> Iterator[Path]:
        """A private, unpacked copy, for parsers that need a real file or might write beside it."""
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            parts = (self, *self.companions)
            copies = {Path(folder, "copy" + (suffix or Path(part.file_name).suffix.lower())): part for part in parts}
            for path, part in copies.items():
                with part.open() as stream, path.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            yield next(iter(copies))


class _Gunzipped(io.RawIOBase):
    """A gzip stream that stops at the limit on expansion."""

    def __init__(self, packed: IO[bytes], packed_bytes: int) -> None:
        self._stream = igzip.GzipFile(fileobj=packed)  # type: ignore[no-untyped-call]
        self._packed_bytes = packed_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        limits.check_expansion(self._packed_bytes, self._stream.tell())
        return self._stream.readinto(buffer)
