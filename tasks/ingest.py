"""Find the files that are new or changed, and load their records into the raw tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import blake2b, sha256
from itertools import compress
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from tripmill.readers.formats import Formats
from tripmill.readers.inbox import Inbox, own_files
from tripmill.readers.reading import Outcome, Reading
from tripmill.readers.sources import Role, Source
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
    deliver(work)
    work.metrics(work.record("ingest/figures"))


def deliver(work: Work) -> None:
    """Bring `files` and the raw tables up to date with the input paths."""
    inbox = Inbox(work.project.folder, work.scratch, own_files(work.settings))
    sources = inbox.find(work.settings.input.gps, work.settings.input.diary)
    newest = {row.file: row for row in work.query("ingest/deliveries").itertuples()}
    if not sources and not newest:
        inbox.require_all()
    if inbox.missing:
        work.notes.append(f"{len(inbox.missing)} of the paths in input.gps and input.diary lead to nothing")
    present = {source.name for source in sources}
    retry = any(last.unreadable for last in newest.values() if last.file not in present)  # it may have had a namesake
    due = list(filter(None, (_due(source, newest.get(source.name), work.rebuild, retry) for source in sources)))
    standing = present - {found.source.name for found in due if not found.again}
    _withdraw(work, [last.delivery_id for last in newest.values() if last.refused and last.file not in standing])
    formats = Formats(work.settings.input, work.scratch, sources)
    altered = _compare(work, [found for found in due if found.again], formats)
    _load(work, altered + [found for found in due if not found.again], formats)


def _due(source: Source, last: Any, rebuild: bool, retry: bool) -> Delivery | None:
    """The delivery that a file makes, unless its `last` one still stands. Content is read only if the stamp differs."""
    checksum = last.checksum if last and last.stamp == source.stamp else ""
    with suppress(OSError):  # the reader will say why
        checksum = checksum or source.checksum()
    if last and checksum == last.checksum:
        retried = last.unreadable and (retry or not checksum or last.role != source.role)
        return Delivery(source, last.delivery_id, last.revision, checksum, again=True) if rebuild or retried else None
    revision = last.revision + 1 if last else 1
    digest = blake2b(f"{source.name}\0{checksum}\0{revision}".encode(), digest_size=8).digest()
    return Delivery(source, int.from_bytes(digest) >> 1, revision, checksum, again=False)


def _withdraw(work: Work, delivery_ids: list[int], tables: Iterable[str] = ("files", *_RAW.values())) -> None:
    for table in tables if delivery_ids else ():
        work.retire(table, pa.table({"delivery_id": delivery_ids}))


def _compare(work: Work, deliveries: list[Delivery], formats: Formats) -> list[Delivery]:
    """Read files again without storing them. Those whose records now differ lose their rows, and are returned."""
    if not deliveries:
        return []
    reading, asked = _reading(work, deliveries, formats), _ids(deliveries)
    fresh: Counter[int] = Counter()
    for _, rows in _batches(reading, asked):
        work.lend("arriving", rows)
        for delivery_id, part in work.execute("ingest/fingerprints", records="arriving", asked=asked).fetchall():
            fresh[delivery_id] ^= part
    stored: Counter[int] = Counter()
    for table in _RAW.values():
        stored.update(dict(work.execute("ingest/fingerprints", records=table, asked=asked).fetchall()))
    _record(work, deliveries, reading)
    readable = compress(deliveries, [not outcome.is_void for outcome in reading.outcomes])
    altered = [found for found in readable if fresh[found.delivery_id] != stored[found.delivery_id]]
    _withdraw(work, [found.delivery_id for found in altered], _RAW.values())
    return altered


def _load(work: Work, deliveries: list[Delivery], formats: Formats) -> None:
    """Store the records of some deliveries. Each batch is written while the next is being read."""
    if not deliveries:
        return
    reading = _reading(work, deliveries, formats)
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(lambda: 0)  # nothing to wait for before the first
        for table, rows in _batches(reading, _ids(deliveries)):
            written.result()
            written = writer.submit(work.append, table, rows)
        written.result()
    _record(work, deliveries, reading)


def _ids(deliveries: list[Delivery]) -> pd.DataFrame:
    return pd.DataFrame({"delivery_id": [found.delivery_id for found in deliveries]})


def _reading(work: Work, deliveries: list[Delivery], formats: Formats) -> Reading:
    forgotten = set(work.read("forgotten").digest)
    withheld = (lambda subject: sha256(subject.encode()).hexdigest() in forgotten) if forgotten else None
    return Reading([found.source for found in deliveries], formats, work.settings.input, work.threads, withheld)


def _batches(reading: Reading, ids: pd.DataFrame) -> Iterator[tuple[str, pa.Table]]:
    """Each raw table's rows, in batches that are worth writing."""
    waiting: dict[Role, list[pa.Table]] = {role: [] for role in _RAW}
    for role, records in reading.records():
        delivery_id = ids.delivery_id.to_numpy()[records["source"].to_numpy()]
        waiting[role].append(records.drop_columns("source").add_column(0, "delivery_id", [delivery_id]))
        if sum(map(len, waiting[role])) >= _ROWS_PER_WRITE:
            yield _RAW[role], pa.concat_tables(waiting[role])
            waiting[role].clear()
    yield from ((_RAW[role], pa.concat_tables(tables)) for role, tables in waiting.items() if tables)


def _record(work: Work, deliveries: list[Delivery], reading: Reading) -> None:
    """Write down what came of each delivery, unless that would name a forgotten subject, and drop void records."""
    pairs = list(zip(deliveries, reading.outcomes, strict=True))
    rows = [_file_row(found, outcome) for found, outcome in pairs]
    named = [not outcome.withheld_whole for outcome in reading.outcomes]
    work.replace("files", pd.DataFrame(rows)[named], within=_ids(deliveries))
    void = [found.delivery_id for found, outcome in pairs if outcome.is_void and (outcome.records or found.again)]
    _withdraw(work, void, _RAW.values())


def _file_row(delivery: Delivery, outcome: Outcome) -> dict[str, object]:
    return {
        "delivery_id": delivery.delivery_id,
        "file": delivery.source.name,
        "revision": delivery.revision,
        "role": outcome.role,
        "format": outcome.layout and outcome.layout.format,
        "records": 0 if outcome.problem else outcome.records,
        "problem": outcome.problem,
        "stamp": delivery.source.stamp,
        "checksum": delivery.checksum,
    }
