"""From paths, folders, globs and zip archives to the files that they hold."""

import glob
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import filterfalse
from pathlib import Path
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZipFile

from isal import isal_zlib

from tripmill.errors import InputError
from tripmill.project import Project
from tripmill.readers import limits
from tripmill.readers.problems import explained
from tripmill.readers.sources import Role, Source
from tripmill.settings import Settings

_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg")
_CLUTTER = re.compile(
    r"""
    (^|/) (\.[^/.][^/]* | __MACOSX | Semantic\ Location\ History) (/|$)            # hidden, or in such a folder
    | (^|/) (readme[^/.]* | licen[cs]e | changelog) (\.txt)? $                      # notes
    | (^|/) (~\$[^/]* | thumbs\.db | _SUCCESS | Settings\.json | Timeline\ Edits\.json) $   # programs' leavings
    | \.(md|rst|pdf|docx?|pptx?|html?|png|jpe?g|gif|svg|wav|py|ipynb|r|sh|toml|ya?ml|ini) $  # documents and code
    | (\.(lock|bak|tmp|part|crdownload|duckdb|wal|gpkg-wal|gpkg-shm) | ~) $         # unfinished, or a database's
    | \.(pbf|graphml|osm(\.gz|\.bz2)?) $                                            # road maps
    | \.(dbf|shx|prj|cpg|qix|qmd|sbn|sbx|shp\.xml) $                                # read with their shapefile
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Inbox:
    """The files under some paths, in order of name, and the paths that lead to nothing.

    Relative paths start at `project`. Archives within archives are unpacked under `scratch`. Files and
    folders in `skip` are passed over unless a path names them outright.
    """

    def __init__(self, project: Path, scratch: Path, skip: Iterable[Path] = ()) -> None:
        self.missing: list[str] = []
        self._project, self._scratch = os.path.abspath(project), scratch  # noqa: PTH100 (links stay as they were given)
        self._skip = {os.path.normpath(Path(self._project, path)) for path in skip}
        self._found: dict[str, Source] = {}
        self._archive = lru_cache(maxsize=limits.ARCHIVE_DEPTH)(ZipFile)

    def find(self, gps: Iterable[str] = (), diary: Iterable[str] = ()) -> list[Source]:
        """Look at the paths. A file that several of them lead to is found once."""
        roles: dict[Role, Iterable[str]] = {"gps": gps, "diary": diary}
        for role, patterns in roles.items():
            for pattern in patterns:
                for path in self._paths(pattern):
                    self._add_file(path, role)
        return [source for _, source in sorted(self._found.items())]

    def require_all(self) -> None:
        """Refuse paths that led to nothing."""
        if self.missing:
            raise InputError(f"there is no file or folder at {' or '.join(self.missing)}")

    def _paths(self, pattern: str) -> Iterator[str]:
        """The files that one path leads to. One that is named outright is never clutter."""
        pattern = os.path.expanduser(pattern)  # noqa: PTH111
        named = Path(self._project, pattern).exists()
        matches = [pattern] if named else glob.glob(pattern, root_dir=self._project, recursive=True)  # noqa: PTH207
        if not matches:
            self.missing.append(pattern)
        walked: set[str] = set()
        for match in sorted(matches):
            path = os.path.normpath(Path(self._project, match))
            if named or self._is_wanted(path, within=match):
                yield from self._walk(path, walked)

    def _is_wanted(self, path: str, *, within: str) -> bool:
        inside = "/".join(part for part in within.split(os.sep) if part[:1] != ".")  # noqa: PTH206
        skipped = any(path == own or path.startswith(own + os.sep) for own in self._skip)
        return not skipped and not within.rpartition(os.sep)[2].startswith(".") and not _CLUTTER.search(inside)

    def _walk(self, path: str, walked: set[str]) -> Iterator[str]:
        if not os.path.isdir(path) or not os.access(path, os.R_OK):  # noqa: PTH112
            yield path
        elif (real := os.path.realpath(path)) not in walked:
            walked.add(real)
            for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
                if (entry.is_file() or entry.is_dir()) and self._is_wanted(entry.path, within=entry.name):
                    yield from self._walk(entry.path, walked)

    def _add_file(self, path: str, role: Role) -> None:
        try:
            source = self._plain(path, role)
        except FileNotFoundError:  # moved away since it was listed
            return
        if path.lower().endswith(".zip"):
            self._add_archive(source, path, depth=1, packed_bytes=source.size)
        else:
            parts = tuple(self._plain(part, role) for part in _shapefile_parts(path) if Path(part).exists())
            self._add(source, parts)

    def _plain(self, path: str, role: Role) -> Source:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        name = os.fsencode(path.removeprefix(self._project + os.sep)).decode(errors="backslashreplace")
        stamp = f"{status.st_size}:{status.st_mtime_ns}"
        return Source(name.replace(os.sep, "/"), role, stamp, status.st_size, lambda: open(path, "rb"))  # noqa: PTH123

    def _add(self, source: Source, companions: tuple[Source, ...] = ()) -> None:
        if companions:
            source = replace(source, companions=companions, stamp="+".join(p.stamp for p in (source, *companions)))
        self._found[source.name] = source

    def _add_archive(self, archive: Source, path: str | None, *, depth: int, packed_bytes: int) -> int:
        """Add an archive's members, or the archive itself with its problem. Returns the bytes that it unpacks to."""
        try:
            members = self._members(archive, path or self._unpacked(archive, depth))
            unpacked = sum(member.size for member in members.values())
            limits.check_expansion(packed_bytes, unpacked)
            for name in filterfalse(_CLUTTER.search, members):
                if name.lower().endswith(".zip"):
                    unpacked += self._add_archive(members[name], None, depth=depth + 1, packed_bytes=packed_bytes)
                    limits.check_expansion(packed_bytes, unpacked)
                else:
                    self._add(members[name], tuple(members[part] for part in _shapefile_parts(name) if part in members))
        except Exception as error:
            self._found = {name: kept for name, kept in self._found.items() if not name.startswith(archive.name + "/")}
            self._add(replace(archive, problem=explained(error)))
            return 0
        return unpacked

    def _unpacked(self, archive: Source, depth: int) -> str:
        """The path of a copy of an archive that lies within another."""
        if depth > limits.ARCHIVE_DEPTH:
            raise InputError(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep; unpack the outer ones")
        with archive.open_packed() as stream, tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as copy:
            shutil.copyfileobj(stream, copy)
        return copy.name

    def _members(self, archive: Source, path: str) -> dict[str, Source]:
        members = {}
        for member in self._archive(path).infolist():
            if not member.is_dir():
                name = member.filename.replace("\\", "/").removeprefix("./")
                stamp, opener = (
                    f"{member.file_size}:{member.CRC:08x}",
                    partial(self._open_member, path, member.filename),
                )
                members[name] = Source(
                    f"{archive.name}/{name}", archive.role, stamp, member.file_size, opener, member.CRC
                )
        return members

    def _open_member(self, path: str, member: str) -> IO[bytes]:
        stream = self._archive(path).open(member)
        if self._archive(path).getinfo(member).compress_type == ZIP_DEFLATED:
            vars(stream)["_decompressor"] = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS)  # thrice as fast as zlib's
        return io.BufferedReader(cast(io.RawIOBase, stream))  # which lets one peek further


def own_files(settings: Settings) -> list[Path]:
    """A project's outputs, and the files that its other settings name, in case they lie among the inputs."""
    project, groups = Project(Path()), settings.model_dump(exclude={"input", "profile", "preset"}).values()
    named = [value for group in groups for value in group.values() if isinstance(value, str) and "." in value]
    return [project.reports, project.cache, *map(project.path, named)]


def _shapefile_parts(name: str) -> list[str]:
    if name.endswith(".SHP"):
        return [name[:-4] + suffix.upper() for suffix in _SHAPEFILE_PARTS]
    return [name[:-4] + suffix for suffix in _SHAPEFILE_PARTS if name.endswith(".shp")]
