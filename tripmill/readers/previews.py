"""Showing how a project's first rows will be read."""

import re
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tripmill.readers.formats import Formats
from tripmill.readers.frames import as_frame
from tripmill.readers.inbox import Inbox, own_files
from tripmill.readers.layouts import Layout
from tripmill.readers.reading import Outcome, Reading
from tripmill.readers.sources import Role, Source
from tripmill.settings import Settings
from tripmill.settings.input import InputSettings

_FILES_SHOWN = 8
_FILES_TRIED = 100  # so many are tried before it is said that none can be read
_ROWS_SHOWN = 3
_WORDS_SHOWN = 20


class Preview(NamedTuple):
    """What `tripmill init` shows."""

    text: str
    is_all_unreadable: bool
    """Whether there are files, but none that was tried gives a fix."""


def preview(settings: Settings, project_dir: Path) -> Preview:
    """The first rows of one file of each kind, or what has to be set before it can be read.

    A path that leads to nothing raises `InputError`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        inbox = Inbox(project_dir, Path(scratch), own_files(settings))
        sources = inbox.find(settings.input.gps, settings.input.diary)
        inbox.require_all()
        formats = Formats(settings.input, Path(scratch), lambda: sources)
        first_rows = cache(lambda source: _first_rows(source, formats, settings.input))
        examples = _examples(sources)
        descriptions = [_description(source, *first_rows(source), settings.input) for source in examples]
        tracks = [source for source in sources if source.role == "gps"]
        spread = tracks[:: len(tracks) // _FILES_TRIED + 1]
        is_all_unreadable = bool(tracks) and not any(_has_fixes(*first_rows(source)) for source in examples + spread)
    count = {0: "no files yet", 1: "1 file"}.get(len(sources), f"{len(sources):,} files")
    return Preview("\n\n".join([f"Found {count}.", *descriptions]), is_all_unreadable)


def _examples(sources: list[Source]) -> list[Source]:
    """The first file of each role and extension, with the GPS files before the diaries."""
    first_of_kind: dict[tuple[Role, str], Source] = {}
    for source in sources:
        extension = Path(source.file_name).suffix.lower()
        extension = re.sub(r"\d", "", extension)  # log.1 and log.2 are of one kind
        first_of_kind.setdefault((source.role, extension), source)
    examples = sorted(first_of_kind.values(), key=lambda source: (source.role != "gps", source.name))
    return examples[:_FILES_SHOWN]


def _first_rows(source: Source, formats: Formats, settings: InputSettings) -> tuple[Outcome, pd.DataFrame]:
    reading = Reading([source], formats, settings, threads=1, first_chunk_only=True)
    tables = [table for _, table in reading.records()]
    (outcome,) = reading.outcomes
    return outcome, as_frame(tables, outcome.role)


def _has_fixes(outcome: Outcome, records: pd.DataFrame) -> bool:
    return outcome.role == "gps" and bool(records.problem.isna().any())


def _description(source: Source, outcome: Outcome, records: pd.DataFrame, settings: InputSettings) -> str:
    if outcome.problem:
        return f"{source.name} cannot be read yet: {outcome.problem}."
    if outcome.layout is None or records.empty:
        return f"{source.name} has no records."
    content = "fixes" if outcome.role == "gps" else "a diary"
    first_rows = records.drop(columns="file").head(_ROWS_SHOWN).dropna(axis="columns", how="all")
    lines = [
        f"{source.name} ({outcome.layout.format}, {content})",
        first_rows.to_string(index=False, na_rep=""),
        *_remarks_on_columns(outcome.layout, settings),
        *_remarks_on_records(records),
    ]
    return "\n".join(lines)


def _remarks_on_columns(layout: Layout, settings: InputSettings) -> Iterator[str]:
    headers = layout.headers
    if not headers and layout.format == "delimited":
        headers = settings.columns
    unread = [
        header for header, column in zip(headers, layout.columns, strict=False) if header.strip("-") and not column
    ]
    if unread:
        yield f"Not read: {', '.join(unread)} (input.names maps other headers)."
    if headers and "subject" not in layout.columns:
        yield "There is no subject column, so the subject is named after the file or its folder."


def _remarks_on_records(records: pd.DataFrame) -> Iterator[str]:
    problem_counts = records.problem.value_counts()
    if len(problem_counts):
        problems = ", ".join(f"{count:,} {problem}" for problem, count in problem_counts.items())
        yield f"Of the first {len(records):,} records these will be rejected: {problems}."
    if "mode" in records:
        is_leg_without_mode = (records.kind == "leg") & records["mode"].isna()
        unknown_words = sorted(records.reported_mode[is_leg_without_mode].dropna().unique())
        if unknown_words:
            yield f"Unknown mode words: {', '.join(unknown_words[:_WORDS_SHOWN])} (input.modes maps them)."
