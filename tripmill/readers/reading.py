"""Reading many files of any format into records, on all cores and in bounded memory.

Files are cut into pieces. Pieces of one layout are gathered into a lot of a few megabytes, whether they are the
whole of many small files or a part of a huge one, and threads turn each lot into records.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tripmill.kernels import Flags, Floats, cores
from tripmill.readers import dates, values
from tripmill.readers.delimited import BLOCK_CHARACTERS
from tripmill.readers.diaries import DIARY, diary_of
from tripmill.readers.formats import Formats
from tripmill.readers.layouts import Layout, Piece, subject_by_name
from tripmill.readers.problems import ADVICE, PROBLEMS, explained, fatal_problem, first_problem
from tripmill.readers.records import FIXES, INSTANT, Cells, fixes_of, nullable, with_faults
from tripmill.readers.sources import Role, Source
from tripmill.readers.splitting import cells_of
from tripmill.readers.times import NO_TIME, date_readings
from tripmill.readers.zones import unfolded
from tripmill.settings.input import DateOrder, InputSettings

_LOTS_AHEAD = 8
_FULL = 0.9  # a huge file's first piece has lost its header, and is still a lot of its own
_SAMPLE_ROWS = 100


@dataclass
class Outcome:
    """What came of one file."""

    role: Role
    layout: Layout | None = None
    problem: str | None = None
    records: int = 0
    has_withheld: bool = False
    has_others: bool = False
    settings_used: set[str] = field(default_factory=set)
    """Those of `timezone`, `date_order` and `crs` on which the values of its records depend."""

    @property
    def withheld_whole(self) -> bool:
        """Whether the file tells of no subjects but withheld ones."""
        return self.has_withheld and not self.has_others

    @property
    def is_void(self) -> bool:
        """Whether none of its records may be kept, even those that were handed out before this was known."""
        return bool(self.problem) or self.withheld_whole


class _Part(NamedTuple):
    source: int
    piece: Piece
    opens: bool


@dataclass
class Reading:
    """One pass over some files. Records carry their `file`, and its place among the `sources` as `source`.

    Those of `withheld` subjects are left out. A `glance` reads only the first piece of each file.
    """

    sources: Sequence[Source]
    formats: Formats
    settings: InputSettings
    threads: int | None = None
    withheld: Callable[[str], bool] | None = None
    glance: bool = False
    outcomes: list[Outcome] = field(init=False)

    def __post_init__(self) -> None:
        self.outcomes = [Outcome(source.role) for source in self.sources]
        if self.withheld:
            for source, outcome in zip(self.sources, self.outcomes, strict=True):
                outcome.has_withheld = self.withheld(subject_by_name(source, self.settings))

    def records(self) -> Iterator[tuple[Role, pa.Table]]:
        """Tables of fixes and of diary rows. The `outcomes` are final once these have run out."""
        held = []
        for lot, (table, near_fold) in _ahead(self._parse, self._lots(), self.threads):
            self._judge(lot, table)
            kept = self._admit(lot, table)
            table = table.drop_columns("piece")
            if lot[0].piece.layout.role == "gps":
                table = with_faults(table)
            if (kept & near_fold).any():
                held.append(table.filter(kept & near_fold))
                kept &= ~near_fold
            yield lot[0].piece.layout.role, table if kept.all() else table.filter(kept)
        if held and self.settings.timezone:
            yield "gps", _unfolded(pa.concat_tables(held), self.settings.timezone)

    def _admit(self, lot: list[_Part], table: pa.Table) -> Flags:
        """Which records to hand out. They are counted."""
        outcomes, piece = [self.outcomes[part.source] for part in lot], table["piece"].to_numpy()
        kept: Flags = np.array([not outcome.problem for outcome in outcomes])[piece]
        if self.withheld and len(table):
            withheld = values.looked_up(table["subject"].chunk(0), self.withheld, pa.bool_())
            for place in np.unique(piece[values.mask(withheld)]):
                outcomes[place].has_withheld = True
            for place in np.unique(piece[values.mask(pc.invert(withheld))]):
                outcomes[place].has_others = True
            kept &= ~values.mask(withheld) & np.array([not outcome.withheld_whole for outcome in outcomes])[piece]
        for outcome, count in zip(outcomes, np.bincount(piece[kept], minlength=len(lot)).tolist(), strict=True):
            outcome.records += count
        return kept

    def _lots(self) -> Iterator[list[_Part]]:
        filling: dict[object, list[_Part]] = {}
        size = 0
        for source in range(len(self.sources)):
            for number, piece in enumerate(self._pieces(source)):
                filling.setdefault((piece.layout, piece.schema), []).append(_Part(source, piece, number == 0))
                size += piece.size
                if size >= BLOCK_CHARACTERS * _FULL:
                    yield from filling.values()
                    filling, size = {}, 0
        yield from filling.values()

    def _pieces(self, source: int) -> Iterator[Piece]:
        """A file's pieces, until it turns out to be unreadable."""
        outcome = self.outcomes[source]
        try:
            pieces = self.formats.pieces(self.sources[source])
            first = list(islice(pieces, 2))
            order = None if len(first) < 2 else _date_order(self.formats.pieces(self.sources[source]), first[0])
            for piece in first[:1] if self.glance else chain(first, pieces):
                outcome.role, outcome.layout = piece.layout.role, piece.layout
                if outcome.problem:
                    return
                applying = piece.layout.from_settings - {"date_order"}
                yield (
                    piece._replace(layout=replace(piece.layout, date_order=order, from_settings=applying))
                    if order
                    else piece
                )
        except Exception as error:
            outcome.problem = explained(error)

    def _parse(self, lot: list[_Part]) -> tuple[pa.Table, Flags]:
        pieces = [part.piece for part in lot]
        cells = Cells(cells_of(pieces), pieces[0].layout, [piece.subject for piece in pieces])
        if not len(cells):
            table, near_fold = (FIXES if cells.layout.role == "gps" else DIARY).empty_table(), np.zeros(0, bool)
        elif cells.layout.role == "gps":
            table, near_fold = fixes_of(cells)
        else:
            table, near_fold = diary_of(cells, self.settings.modes), np.zeros(len(cells), bool)
        for setting in cells.layout.from_settings & cells.depending.keys():
            for place in np.flatnonzero(np.bincount(cells.owner[cells.depending[setting]])):
                self.outcomes[lot[place].source].settings_used.add(setting)
        sources = np.array([part.source for part in lot])
        names = pa.array([self.sources[source].name for source in sources])
        table = table.add_column(0, "file", pa.DictionaryArray.from_arrays(cells["piece"], names, safe=False))
        return table.append_column("source", [sources[cells.owner]]).append_column("piece", cells["piece"]), near_fold

    def _judge(self, lot: list[_Part], table: pa.Table) -> None:
        """Mark the files whose records show them to be unreadable."""
        if table["problem"].null_count == len(table):
            return
        piece, code = table["piece"].to_numpy(), table["problem"].chunk(0).indices.fill_null(len(PROBLEMS)).to_numpy()
        width = len(PROBLEMS) + 1
        counts = np.bincount(piece * width + code, minlength=len(lot) * width).reshape(-1, width)
        for place in np.flatnonzero(counts[:, :-1].any(axis=1)):
            outcome = self.outcomes[lot[place].source]
            fatal = fatal_problem(counts[place, :-1], counts[place].sum(), opening=lot[place].opens)
            if fatal and not outcome.problem:
                line = table["line"][int(np.argmax((piece == place) & (code == PROBLEMS.index(fatal))))]
                outcome.problem = f"line {line} {ADVICE[fatal]}"


def _ahead(
    parse: Callable[[list[_Part]], tuple[pa.Table, Flags]], lots: Iterator[list[_Part]], threads: int | None
) -> Iterator[tuple[list[_Part], tuple[pa.Table, Flags]]]:
    """Each lot with its records, in order, while threads work on the next few."""
    waiting: deque[tuple[list[_Part], Future[tuple[pa.Table, Flags]]]] = deque()
    with ThreadPoolExecutor(cores(threads)) as pool:
        for lot in lots:
            waiting.append((lot, pool.submit(parse, lot)))
            while waiting and (len(waiting) > _LOTS_AHEAD + cores(threads) or waiting[0][1].done()):
                done, records = waiting.popleft()
                yield done, records.result()
        yield from ((lot, records.result()) for lot, records in waiting)


def _date_order(pieces: Iterator[Piece], first: Piece) -> DateOrder | None:
    """For a file of several pieces whose dates need an order, the one that its first telling date shows."""
    if first.layout.date_order or not dates.differ_by_order(_dates(first.head(_SAMPLE_ROWS))).any():
        return None
    fitting = np.ones(len(dates.ORDERS), bool)
    for days in map(_dates, pieces):
        fitting &= dates.fitting_orders(days, np.zeros(len(days), np.int64))[0]
        if fitting.sum() <= 1:
            break
    return dates.ORDERS[fitting.argmax()] if fitting.sum() == 1 else None


def _dates(piece: Piece) -> Floats:
    cells = cells_of([piece])
    column = "date" if "date" in piece.layout.columns else piece.layout.clock
    return date_readings(cells[column].combine_chunks().cast(pa.string()))


def _unfolded(held: pa.Table, timezone: str) -> pa.Table:
    """Fixes near a change of the clocks, which only the whole of their file can place."""
    held = held.unify_dictionaries().combine_chunks()
    subject = values.words(held["subject"].chunk(0)).indices.fill_null(-1).to_numpy() + 1 if len(held) else 0
    wall = held["time"].cast(pa.int64()).to_numpy()
    micros = unfolded(wall, held["source"].to_numpy() * (len(held) + 1) + subject, timezone)
    problem = pc.coalesce(held["problem"], first_problem({"ambiguous_time": micros == NO_TIME}, len(held)))
    held = held.set_column(held.schema.get_field_index("time"), "time", nullable(micros, micros == NO_TIME, INSTANT))
    return held.set_column(held.schema.get_field_index("problem"), "problem", problem)
