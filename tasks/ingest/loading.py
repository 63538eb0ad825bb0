"""Reading files into the raw tables, or only far enough to tell whether they give the records that are stored."""

from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.forgetting import Forgotten
from tripmill.readers.formats import Formats
from tripmill.readers.reading import Outcome, Reading
from tripmill.readers.sources import Role
from tripmill.tasks.ingest.ledger import FoundFile
from tripmill.tasks.records import RECORD_TABLES, make_kept_views
from tripmill.tasks.work import Work
from tripmill.tasks.workers import Workers
from tripmill.warehouse import TABLES

_ROWS_PER_WRITE = 1_000_000  # enough row groups for DuckDB to write on all cores


@dataclass(frozen=True)
class Loader:
    """Its methods take files by the `delivery_id` that their records have or are to have."""

    work: Work
    formats: Formats
    forgotten: Forgotten

    def load(self, files: Mapping[int, FoundFile]) -> dict[int, Outcome]:
        """Store the files' records, and say what came of each. A batch is written while the next is being read."""
        reading = self._reading(files)
        writing: Future[int] | None = None
        with ThreadPoolExecutor(1) as writer:
            for table, rows in _batches(reading, files):
                if writing:
                    writing.result()
                writing = writer.submit(self.work.append, table, rows)
        if writing:
            writing.result()
        return dict(zip(files, reading.outcomes, strict=True))

    def unchanged(self, files: Mapping[int, FoundFile]) -> dict[int, Outcome]:
        """Read files again without storing them, and give those whose records come out as they are stored."""
        if not files:
            return {}
        reading = self._reading(files)
        wanted = pd.DataFrame({"delivery_id": list(files)})
        fresh: Counter[int] = Counter()
        for table, rows in _batches(reading, files):
            as_stored = self.work.typed_query(TABLES[table], rows)
            self.work.connection.execute(f"CREATE OR REPLACE TEMP VIEW fresh_records AS {as_stored}")
            for delivery_id, fingerprint in self._fingerprints("fresh_records", wanted):
                fresh[delivery_id] ^= fingerprint  # a fingerprint is an XOR of hashes, so batches combine by XOR
        make_kept_views(self.work)
        stored: Counter[int] = Counter()
        for tables in RECORD_TABLES.values():
            stored.update(dict(self._fingerprints(tables.kept, wanted)))
        return {
            delivery_id: outcome
            for delivery_id, outcome in zip(files, reading.outcomes, strict=True)
            if fresh[delivery_id] == stored[delivery_id] and not outcome.gives_no_records
        }

    def retire(self, delivery_ids: list[int]) -> None:
        """Take all records of some deliveries out of the warehouse."""
        if delivery_ids:
            within = pd.DataFrame({"delivery_id": delivery_ids})
            for tables in RECORD_TABLES.values():
                self.work.retire(tables.raw, within)
                self.work.retire(tables.retained, within)

    def _reading(self, files: Mapping[int, FoundFile]) -> Reading:
        sources = [found.source for found in files.values()]
        is_forgotten = self.forgotten.includes if self.forgotten else None
        workers = Workers() if self.work.settings.run.dask else None
        threads = workers.count if workers else self.work.threads
        return Reading(sources, self.formats, self.work.settings.input, threads, is_forgotten, executor=workers)

    def _fingerprints(self, records: str, wanted: pd.DataFrame) -> list[tuple[int, int]]:
        return self.work.execute("ingest/fingerprints", records=records, wanted=wanted).fetchall()


def _batches(reading: Reading, files: Mapping[int, FoundFile]) -> Iterator[tuple[str, pa.Table]]:
    """Rows for each raw table, in batches that are large enough to write."""
    delivery_ids = np.array(list(files), np.int64)
    names = pa.array([found.name for found in files.values()], pa.string())
    waiting: dict[Role, list[pa.Table]] = {role: [] for role in RECORD_TABLES}
    for role, records in reading.records():
        file_number = records["source"].to_numpy()  # each record's place in `files`
        file_name = pa.DictionaryArray.from_arrays(file_number.astype(np.int32), names, safe=False)
        rows = records.drop_columns(["source", "file"])
        rows = rows.add_column(0, "file", file_name)
        rows = rows.add_column(0, "delivery_id", [delivery_ids[file_number]])
        waiting[role].append(rows)
        if sum(map(len, waiting[role])) >= _ROWS_PER_WRITE:
            yield RECORD_TABLES[role].raw, pa.concat_tables(waiting[role])
            waiting[role] = []
    for role, tables in waiting.items():
        if tables:
            yield RECORD_TABLES[role].raw, pa.concat_tables(tables)
