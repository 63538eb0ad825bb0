"""Reading many files of any format into records, on all cores and in bounded memory."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby, islice

import numpy as np
import pyarrow as pa

from tripmill.errors import InputError
from tripmill.kernels import Floats, cores
from tripmill.readers import dates, mixed_tracks, values
from tripmill.readers.batches import FileChunk, ParsedBatch, batches_of, parsed_in_parallel
from tripmill.readers.cells import cells_of, column_of
from tripmill.readers.chunks import Chunk
from tripmill.readers.fixes import parse_fixes
from tripmill.readers.formats import Formats
from tripmill.readers.layouts import Layout
from tripmill.readers.problems import ProblemTally, explained
from tripmill.readers.records import FIXES
from tripmill.readers.sources import Role, Source
from tripmill.readers.subjects import subject_from_path
from tripmill.readers.times import date_readings
from tripmill.readers.whole_files import WholeFiles, files_in
from tripmill.settings.input import DateOrder, InputSettings

_DATE_SAMPLE_ROWS = 100


@dataclass
class Outcome:
    """What came of one file."""

    role: Role
    layout: Layout | None = None
    problem: str | None = None
    """Why the file is unreadable."""
    records: int = 0
    """How many of its records were handed out."""
    has_forgotten_subject: bool = False
    """Whether it holds a forgotten subject, or is named after one."""
    has_other_subject: bool = False
    """Whether it holds any other subject. This is looked for only if some subjects are forgotten."""
    settings_used: set[str] = field(default_factory=set)
    """Those of `timezone`, `date_order` and `crs` on which the values of its records depend."""

    @property
    def only_forgotten_subjects(self) -> bool:
        """Whether every subject in the file is forgotten."""
        return self.has_forgotten_subject and not self.has_other_subject

    @property
    def gives_no_records(self) -> bool:
        """Whether the file gives no records, because it is unreadable or all its subjects are forgotten."""
        return bool(self.problem) or self.only_forgotten_subjects


@dataclass
class Reading:
    """One pass over some files."""

    sources: Sequence[Source]
    formats: Formats
    settings: InputSettings
    threads: int | None = None
    is_forgotten: Callable[[str], bool] | None = None
    """Says which subjects' records to leave out, such as those who have been forgotten."""
    first_chunk_only: bool = False
    in_memory: bool = False
    """Whether the caller keeps all the records in memory, so that none need wait on disk."""
    executor: Executor | None = None
    """What parses the text, in place of threads. `threads` is then the number of its workers."""
    outcomes: list[Outcome] = field(init=False)
    """What came of each of the `sources`. They are final once `records` has run out."""

    def __post_init__(self) -> None:
        self.outcomes = [Outcome(source.role) for source in self.sources]
        if self.is_forgotten:
            for source, outcome in zip(self.sources, self.outcomes, strict=True):
                outcome.has_forgotten_subject = self.is_forgotten(subject_from_path(source, self.settings))

    def records(self) -> Iterator[tuple[Role, pa.Table]]:
        """Tables of fixes and of diary rows. A record has the name of its `file`, and that file's place as `source`.

        Every record is final, because none is handed out before its whole file has been parsed.
        """
        chunks = chain.from_iterable(map(self._chunks, range(len(self.sources))))
        batches = parsed_in_parallel(batches_of(chunks), self.settings.modes, cores(self.threads), self.executor)
        for (_, role), group in groupby(batches, key=lambda batch: (batch.group, batch.role)):
            scratch = None if self.in_memory else self.formats.scratch
            with WholeFiles(role, self.settings.timezone, scratch) as files:
                if self._collect(group, files):
                    for table in files.final_tables():
                        yield role, self._handed_out(table)
        for source, outcome in zip(self.sources, self.outcomes, strict=True):
            if outcome.problem:
                outcome.problem = self.formats.with_its_kind(outcome.problem, source)

    def _chunks(self, source: int) -> Iterator[FileChunk]:
        """A file's chunks, until it turns out to be unreadable."""
        outcome = self.outcomes[source]
        try:
            chunks = self.formats.chunks(self.sources[source], only_its_start=self.first_chunk_only)
            first_two = list(islice(chunks, 2))
            is_large = len(first_two) > 1 or (self.first_chunk_only and bool(first_two))
            date_order = self._own_date_order(source, first_two[0]) if is_large else None
            for chunk in chain(first_two, chunks):
                outcome.role = chunk.layout.role
                outcome.layout = chunk.layout
                if outcome.problem:
                    return
                layout = chunk.layout.with_date_order(date_order) if date_order else chunk.layout
                yield FileChunk(chunk._replace(layout=layout), source, is_large)
        except Exception as error:
            outcome.problem = explained(error)

    def _own_date_order(self, source: int, first_chunk: Chunk) -> DateOrder | None:
        """The order that a large file's dates show, if they need one. The date that shows it may be its last."""
        if first_chunk.layout.date_order:
            return None
        if not dates.differ_by_order(_date_readings(first_chunk.head(_DATE_SAMPLE_ROWS))).any():
            return None
        possible = np.ones(len(dates.ORDERS), bool)
        for chunk in self.formats.chunks(self.sources[source]):
            readings = _date_readings(chunk)
            possible &= dates.possible_orders(readings, file=np.zeros(len(readings), np.int64))[0]
            if possible.sum() <= 1:
                break
        return dates.ORDERS[possible.argmax()] if possible.sum() == 1 else None

    def _collect(self, group: Iterator[ParsedBatch], files: WholeFiles) -> bool:
        """Put a group's batches into `files`, and complete their outcomes. Returns whether any gives records."""
        tallies: defaultdict[int, ProblemTally] = defaultdict(ProblemTally)
        unnamed: defaultdict[int, list[pa.Table]] = defaultdict(list)
        for batch in group:
            lines = column_of(batch.table, "line")
            for chunk in batch.chunks:
                tally = tallies[chunk.source]
                tally.add(batch.parse_problem[chunk.rows], lines[chunk.rows])
                outcome = self.outcomes[chunk.source]
                outcome.problem = outcome.problem or tally.missing_setting()
                outcome.settings_used |= chunk.settings_used
            self._note_forgotten_subjects(batch.table)
            self._keep_unnamed_fixes(batch.table, unnamed)
            files.add(batch.table, batch.near_fold)
        for source, tally in tallies.items():
            outcome = self.outcomes[source]
            assert outcome.layout
            outcome.problem = outcome.problem or tally.nothing_parsed(outcome.layout)
            if source in unnamed and not outcome.problem:
                read_again = partial(self._fixes_with_subject, source)
                outcome.problem = mixed_tracks.refusal(pa.concat_tables(unnamed[source]), outcome.layout, read_again)
        return not all(self.outcomes[source].gives_no_records for source in tallies)

    def _keep_unnamed_fixes(self, table: pa.Table, unnamed: dict[int, list[pa.Table]]) -> None:
        """Keep the first valid fixes of each file that might hold several subjects without naming them."""
        if self.settings.names.get("subject") == "-":
            return
        for source, rows in files_in(table):
            layout = self.outcomes[source].layout
            is_unnamed = layout and mixed_tracks.is_worth_checking(layout)
            if is_unnamed and sum(map(len, unnamed[source])) < mixed_tracks.MOST_FIXES:
                unnamed[source].append(_valid_fixes(table[rows]))

    def _fixes_with_subject(self, source: int, header: str) -> pa.Table:
        """A file's first valid fixes, as they would be if the column with this header held the subjects."""
        parts = [_valid_fixes(FIXES.empty_table())]
        with suppress(InputError):  # two columns may have this header
            for chunk in self.formats.with_subject(header).chunks(
                self.sources[source], only_its_start=self.first_chunk_only
            ):
                if len(cells := cells_of([chunk])):
                    parts.append(_valid_fixes(parse_fixes(cells).table))
                if sum(map(len, parts)) >= mixed_tracks.MOST_FIXES:
                    break
        return pa.concat_tables(parts)

    def _note_forgotten_subjects(self, table: pa.Table) -> None:
        if not self.is_forgotten:
            return
        is_forgotten = values.mapped(column_of(table, "subject"), self.is_forgotten, pa.bool_())
        for source, rows in files_in(table):
            outcome = self.outcomes[source]
            outcome.has_forgotten_subject |= is_forgotten[rows].true_count > 0
            outcome.has_other_subject |= is_forgotten[rows].false_count > 0

    def _handed_out(self, table: pa.Table) -> pa.Table:
        """The records with their `file`, less those of unreadable files and forgotten subjects. This counts them."""
        is_kept = np.ones(len(table), bool)
        if self.is_forgotten:
            is_kept = ~values.mask(values.mapped(column_of(table, "subject"), self.is_forgotten, pa.bool_()))
        names: list[str] = []
        file_of_row = np.empty(len(table), np.int32)
        for source, rows in files_in(table):
            outcome = self.outcomes[source]
            if outcome.gives_no_records:
                is_kept[rows] = False
            outcome.records += int(np.count_nonzero(is_kept[rows]))
            file_of_row[rows] = len(names)
            names.append(self.sources[source].name)
        file = pa.DictionaryArray.from_arrays(file_of_row, pa.array(names, pa.string()), safe=False)
        table = table.add_column(0, "file", file)
        return table if is_kept.all() else table.filter(is_kept)


def _valid_fixes(records: pa.Table) -> pa.Table:
    fixes = records.select(["subject", "time", "lat", "lon"])
    return fixes if records["problem"].null_count == len(records) else fixes.filter(records["problem"].is_null())


def _date_readings(chunk: Chunk) -> Floats:
    cells = cells_of([chunk])
    column = "date" if "date" in cells else chunk.layout.time_column
    return date_readings(cells[column].cast(pa.string()))
