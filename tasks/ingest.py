"""Find the files that are new or changed, and load their records into the raw tables."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import blake2b, sha256
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.readers.formats import Formats
from tripmill.readers.reading import Reading
from tripmill.readers.sources import Inbox, Role, Source, own_files
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_RAW: dict[Role, str] = {"gps": "raw_fixes", "diary": "raw_diary"}
_ROWS_PER_WRITE = 1_000_000  # enough row groups for DuckDB to write on all cores


class Delivery(NamedTuple):
    """A file that is due to be read: for the first time, or `again` because the way of reading has changed."""

    source: Source
    delivery_id: int
    revision: int
    checksum: str
    again: bool


@Stage(writes=("raw_fixes", "raw_diary", "files"), settings=("input",), always=True)
def ingest(work: Work) -> None:
    """Read new and changed files."""
    inbox = Inbox(work.project.folder, work.scratch, own_files(work.settings))
    sources = inbox.find(work.settings.input.gps, work.settings.input.diary)
    newest = {row.file: row for row in work.query("ingest/deliveries").itertuples()}
    if not sources and not newest:
        inbox.require_all()
    if inbox.missing:
        work.notes.append(f"{len(inbox.missing)} of the paths in input.gps and input.diary lead to nothing")
    due = [found for source in sources if (found := _due(source, newest.get(source.name), rebuild=work.rebuild))]
    standing = {source.name for source in sources} - {found.source.name for found in due if not found.again}
    _withdraw(work, [last.delivery_id for last in newest.values() if last.refused and last.file not in standing])
    formats = Formats(work.settings.input, work.scratch, sources)
    for again in (True, False):
        if deliveries := [found for found in due if found.again == again]:
            _load(work, deliveries, formats)
    work.metrics(work.record("ingest/figures"))


def _due(source: Source, last: Any, *, rebuild: bool) -> Delivery | None:
    """The delivery that a file makes, unless its `last` one still stands. Content is read only if the stamp differs."""
    checksum = last.checksum if last and last.stamp == source.stamp else ""
    with suppress(OSError):  # the reader will say why
        checksum = checksum or source.checksum()
    if last and checksum == last.checksum:
        retried = last.unreadable and (not checksum or last.role != source.role)
        return Delivery(source, last.delivery_id, last.revision, checksum, again=True) if rebuild or retried else None
    revision = last.revision + 1 if last else 1
    digest = blake2b(f"{source.name}\0{checksum}\0{revision}".encode(), digest_size=8).digest()
    return Delivery(source, int.from_bytes(digest) >> 1, revision, checksum, again=False)


def _withdraw(work: Work, delivery_ids: list[int], tables: tuple[str, ...] = ("files", *_RAW.values())) -> None:
    for table in tables if delivery_ids else ():
        work.retire(table, pa.table({"delivery_id": delivery_ids}))


def _load(work: Work, deliveries: list[Delivery], formats: Formats) -> None:
    """Store the records of some deliveries. Of those that are read again, only the difference is written."""
    sources, ids = [found.source for found in deliveries], np.array([found.delivery_id for found in deliveries])
    reading = Reading(sources, formats, work.settings.input, work.threads, withheld=_forgotten(work))
    if deliveries[0].again:
        work.execute("ingest/stage")
        for table, rows in _writes(reading, ids):
            work.lend("arriving", rows)
            work.execute(f"ingest/stage_{table}")
        work.execute("ingest/unstage", void=ids[[bool(outcome.problem) for outcome in reading.outcomes]].tolist())
        for table in _RAW.values():
            work.replace(table, f"staged_{table}", within=pa.table({"delivery_id": ids}))
        work.replace("files", _files(deliveries, reading), within=pa.table({"delivery_id": ids}))
    else:
        for table, rows in _writes(reading, ids):
            work.append(table, rows)
        void = [bool(outcome.records and (outcome.problem or outcome.withheld_whole)) for outcome in reading.outcomes]
        _withdraw(work, ids[void].tolist())
        work.append("files", _files(deliveries, reading))


def _writes(reading: Reading, ids: np.ndarray) -> Iterator[tuple[str, pa.Table]]:
    """Each raw table's rows, in batches that are worth writing."""
    waiting: dict[Role, list[pa.Table]] = {role: [] for role in _RAW}
    for role, records in reading.records():
        waiting[role].append(records.append_column("delivery_id", [ids[records["source"].to_numpy()]]))
        if sum(map(len, waiting[role])) >= _ROWS_PER_WRITE:
            yield _RAW[role], pa.concat_tables(waiting[role])
            waiting[role].clear()
    yield from ((_RAW[role], pa.concat_tables(tables)) for role, tables in waiting.items() if tables)


def _forgotten(work: Work) -> Callable[[str], bool] | None:
    digests = set(work.read("forgotten").digest)
    return (lambda subject: sha256(subject.encode()).hexdigest() in digests) if digests else None


def _files(deliveries: list[Delivery], reading: Reading) -> pd.DataFrame:
    """A row for each delivery, but for those that would name a forgotten subject."""
    rows = [
        {
            "delivery_id": found.delivery_id,
            "file": found.source.name,
            "revision": found.revision,
            "role": outcome.role,
            "format": outcome.layout and outcome.layout.format,
            "records": 0 if outcome.problem else outcome.records,
            "problem": outcome.problem,
            "stamp": found.source.stamp,
            "checksum": found.checksum,
        }
        for found, outcome in zip(deliveries, reading.outcomes, strict=True)
    ]
    return pd.DataFrame(rows)[[not outcome.withheld_whole for outcome in reading.outcomes]]
