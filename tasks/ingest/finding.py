"""Finding the files that need a look, and their part of the ledger, at a cost that old deliveries hardly add to.

A file or archive is *settled* if the last run found it just as it is, and could read all of it. It is not opened.
"""

import os
from typing import Any, NamedTuple

import pandas as pd

from tripmill.forgetting import Forgotten
from tripmill.readers.inbox import Inbox
from tripmill.readers.sources import Source
from tripmill.tasks.ingest.ledger import Delivery, FoundFile, Ledger
from tripmill.tasks.work import Work


class Unsettled(NamedTuple):
    """The files and members that are not settled, their checksums by name, and the deliveries that they may change."""

    files: list[FoundFile]
    checksums: dict[str, str]
    ledger: Ledger


def unsettled(work: Work, inbox: Inbox, forgotten: Forgotten) -> Unsettled:
    """What this run must look at. The temporary table `in_ledger` then has the ids of the ledger's deliveries."""
    on_disk = inbox.on_disk(work.settings.input.gps, work.settings.input.diary)
    if not on_disk and not work.count("files"):
        inbox.require_all()
    looks_at_all = work.rebuild or work.changed("forgotten") or work.run.request.withdrawal is not None
    candidates = [] if looks_at_all else [_found(work, source, forgotten) for source in on_disk]
    settled = set(work.query("ingest/settled", on_disk=_as_frame(candidates)).location)
    sources = inbox.unpacked(source for source in on_disk if source.location not in settled)
    found_files = [_found(work, source, forgotten) for source in sources]

    ledger = Ledger(pd.Index(work.query("ingest/ids").delivery_id))
    _enter(work, ledger, "ingest/by_path", found=_as_frame(found_files), all=looks_at_all)
    checksums = ledger.checksums(found_files)
    _enter(work, ledger, "ingest/by_content", found=pd.DataFrame({"checksum": list(checksums.values())}, dtype="str"))
    return Unsettled(found_files, checksums, ledger)


def _found(work: Work, source: Source, forgotten: Forgotten) -> FoundFile:
    folder = str(work.project.folder)
    relative_path = os.path.relpath(os.path.join(folder, source.name), folder)  # noqa: PTH118  # pathlib is slow
    return FoundFile(source, forgotten.masked(source.name), forgotten.masked(relative_path))


def _as_frame(files: list[FoundFile]) -> pd.DataFrame:
    rows = [(found.name, found.relative_path, found.source.location, found.source.stamp) for found in files]
    return pd.DataFrame(rows, columns=["name", "relative_path", "location", "stamp"], dtype="str")


def _enter(work: Work, ledger: Ledger, step: str, **values: Any) -> None:
    """Add to the ledger every delivery of the files that a step puts in the temporary table `wanted_files`."""
    work.execute(step, **values)
    for row in work.records("ingest/ledger"):
        ledger.add(Delivery(**row))
