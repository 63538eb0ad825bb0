"""Adding a line to the analyst's corrections or verdicts, or taking one out, and leaving the rest as it was typed."""

import csv
import io
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from filelock import FileLock

from tripmill.digests import digest
from tripmill.errors import UsageError
from tripmill.readers.side_files import BadLines, Header, find_header, read_side_file

SIGNATURE = ("edited_by", "edited_at")
_NOT_TEXT = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz", ".bz2", ".xz", ".zst", ".zip")
_FORMULA_SIGNS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class EditFile:
    """A delimited file whose header has the `needed` columns. `read` is the reader that a run uses on it."""

    path: Path
    needed: tuple[str, ...]
    optional: tuple[str, ...]
    encoding: str
    read: Callable[[Path, BadLines], pd.DataFrame]

    def rows(self) -> pd.DataFrame | None:
        """What a run would take from the file, or None if there is no file.

        Each row also has `edited_by`, `edited_at`, and a `key` that names its line by its text, wherever that moves.
        """
        if not self.path.exists():
            return None
        with self._locked():
            rows = self.read(self.path, BadLines())
            signed = read_side_file(self.path, BadLines(), self.needed, SIGNATURE, self.encoding)
            keys = [digest(line.strip()) for line in self._lines()] if self.is_text else []
        return rows.assign(
            key=[keys[line - 1] if keys else None for line in rows.line],
            **{column: signed.words(column).reindex(rows.line).array for column in SIGNATURE},
        )

    @property
    def is_text(self) -> bool:
        return self.path.suffix.lower() not in _NOT_TEXT

    def append(self, values: Mapping[str, str], reviewer: str) -> None:
        """Add a signed line. The header gains any column that the line needs."""
        signed = {**values, "edited_by": reviewer, "edited_at": datetime.now(UTC).isoformat(timespec="seconds")}
        with self._editing() as lines:
            if not "".join(lines).strip():
                lines[:] = [",".join([*self.needed, *self.optional, *SIGNATURE]) + "\n"]
            header = self._header(lines)
            ending = "\r\n" if lines[header.place].endswith("\r\n") else "\n"
            separator = header.layout.separator
            lacking = [column for column, value in signed.items() if value and column not in header.layout.columns]
            lines[header.place] = separator.join([lines[header.place].rstrip("\r\n"), *lacking]) + ending
            if not lines[-1].endswith("\n"):
                lines[-1] += ending
            cells = [_as_text(signed.get(column, "")) for column in (*header.layout.columns, *lacking)]
            lines.append(_delimited(cells, separator, ending))

    def remove(self, key: str) -> None:
        """Take out the last line that has this key."""
        with self._editing() as lines:
            places = [place for place, line in enumerate(lines) if digest(line.strip()) == key]
            if not places:
                raise UsageError(f"that line is no longer in {self.path.name}; someone has changed or removed it")
            del lines[places[-1]]

    @contextmanager
    def _editing(self) -> Iterator[list[str]]:
        """The file's lines, to change in place. They replace the file at once, unless that would spoil a line."""
        if not self.is_text:
            raise UsageError(f"these pages cannot write to {self.path.name}; save it as CSV, and use that")
        with self._locked():
            lines = self._lines()
            was_empty = not "".join(lines).strip()
            yield lines
            draft = self.path.with_name(f".draft-{self.path.name}")
            try:
                self._write(draft, lines)
                faults = self._faults(draft)
                faults_before = self._faults(self.path) if faults and not was_empty else []
                if len(faults) > len(faults_before):
                    new_faults = [fault for fault in faults if faults.count(fault) > faults_before.count(fault)]
                    raise UsageError(f"the edit was not saved, since {new_faults[0]}")
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)

    def _write(self, draft: Path, lines: list[str]) -> None:
        try:
            content = "".join(lines).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:
            raise UsageError(f"the edit has a letter that {self.path.name} cannot hold in {self.encoding}") from None
        with draft.open("wb") as file:
            if self.path.exists():
                shutil.copymode(self.path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def _locked(self) -> FileLock:
        return FileLock(self.path.with_name(f".{self.path.name}.lock"))

    def _lines(self) -> list[str]:
        if not self.path.exists():
            return []
        text = self.path.read_bytes().decode(self.encoding, "surrogateescape")
        return io.StringIO(text, newline="").readlines()

    def _header(self, lines: list[str]) -> Header:
        text = "".join(lines).removeprefix("\ufeff").replace("\r\n", "\n")
        header = find_header(text, self.needed, [*self.optional, *SIGNATURE])
        if header is None:
            raise UsageError(f"{self.path.name} is not {self.encoding} text with the columns {', '.join(self.needed)}")
        return header

    def _faults(self, path: Path) -> list[str]:
        bad_lines = BadLines()
        self.read(path, bad_lines)
        return list(bad_lines.reasons.values())


def _as_text(value: str) -> str:
    """One line of text. A space before a sign keeps a spreadsheet from reading a formula, and tripmill ignores it."""
    one_line = " ".join(value.splitlines()).strip()
    return f" {one_line}" if one_line.startswith(_FORMULA_SIGNS) else one_line


def _delimited(cells: list[str], separator: str, ending: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerow(cells)
    return text.getvalue()
