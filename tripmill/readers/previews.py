"""Showing how a project's first rows will be read."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from tripmill.readers.formats import Formats
from tripmill.readers.frames import as_frame
from tripmill.readers.inbox import Inbox, own_files
from tripmill.readers.layouts import Layout
from tripmill.readers.reading import Reading
from tripmill.readers.sources import Source
from tripmill.settings import Settings

_KINDS_SHOWN = 8
_ROWS_SHOWN = 3
_WORDS_SHOWN = 20


def preview(settings: Settings, project_dir: Path) -> str:
    """The first rows of one file of each kind, or what has to be set before it can be read.

    A path that leads to nothing raises `InputError`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        inbox = Inbox(project_dir, Path(scratch), own_files(settings))
        sources = inbox.find(settings.input.gps, settings.input.diary)
        inbox.require_all()
        kinds = {(source.role, _kind(source)): source for source in reversed(sources)}
        formats = Formats(settings.input, Path(scratch), sources)
        shown = sorted(kinds.values(), key=lambda source: (source.role != "gps", source.name))[:_KINDS_SHOWN]
        parts = [_described(Reading([source], formats, settings.input, threads=1, glance=True)) for source in shown]
    count = {0: "no files yet", 1: "1 file"}.get(len(sources), f"{len(sources):,} files")
    return "\n\n".join([f"Found {count}.", *parts])


def _kind(source: Source) -> str:
    return re.sub(r"\d", "", Path(source.file_name).suffix.lower())


def _described(reading: Reading) -> str:
    tables = [table for _, table in reading.records()]
    (source,), (outcome,) = reading.sources, reading.outcomes
    if outcome.problem:
        return f"{source.name} cannot be read yet: {outcome.problem}."
    records = as_frame(tables, outcome.role)
    if outcome.layout is None or records.empty:
        return f"{source.name} has no records."
    headers = outcome.layout.headers or (reading.settings.columns if outcome.layout.format == "delimited" else ())
    rows = records.drop(columns="file").head(_ROWS_SHOWN).dropna(axis="columns", how="all")
    lines = [f"{source.name} ({outcome.layout.format}, {'fixes' if outcome.role == 'gps' else 'a diary'})"]
    lines += [rows.to_string(index=False, na_rep=""), *_remarks(outcome.layout, headers, records)]
    return "\n".join(lines)


def _remarks(layout: Layout, headers: Sequence[str], records: pd.DataFrame) -> Iterator[str]:
    pairs = zip(headers, layout.columns, strict=False)
    if unread := [header for header, column in pairs if header.strip("-") and not column]:
        yield f"Not read: {', '.join(unread)} (input.names maps other headers)."
    if headers and "subject" not in layout.columns:
        yield "There is no subject column, so the subject is named after the file or its folder."
    if len(counts := records.problem.value_counts()):
        found = ", ".join(f"{count:,} {problem}" for problem, count in counts.items())
        yield f"Of the first {len(records):,} records these will be rejected: {found}."
    if "mode" in records:
        words = records.reported_mode[(records.kind == "leg") & records["mode"].isna()].dropna()
        if unknown := sorted(words.unique())[:_WORDS_SHOWN]:
            yield f"Unknown mode words: {', '.join(unknown)} (input.modes maps them)."
