"""The ingest stage: find the files that are new or changed, and keep their records.

A *version* is one content of a file, and its `revision` is its number. A *reading* is the records that a version gives
under one set of `input` settings. Each reading is a *delivery*, which is a row of the table `files`.

A version is read again when the settings change. Where two readings differ, both are kept, and the one that fits the
present settings is chosen. So no setting can lose a record, even of a file now gone.
"""

import json
from dataclasses import fields

import pandas as pd

from tripmill.digests import digest
from tripmill.forgetting import Forgotten
from tripmill.quality.checks import Concern
from tripmill.readers.formats import Formats
from tripmill.readers.inbox import Inbox, own_files
from tripmill.readers.reading import Outcome
from tripmill.settings import Settings
from tripmill.tasks.ingest.finding import unsettled
from tripmill.tasks.ingest.ledger import Delivery, Ledger, Version
from tripmill.tasks.ingest.loading import Loader
from tripmill.tasks.records import RAW, RETAINED, changed_settings
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work

# The stage looks through these groups for paths, such as the corrections' file, so as not to take those for inputs.
_OTHER_GROUPS = [group for group in Settings.groups() if group != "input"]

INPUTS_FOUND = Concern(
    name="inputs_found",
    description="Every input path leads to something.",
    table_name="files",
    title="An input path leads to nothing",
    advice="A folder may have been moved or unmounted. Its earlier records still count. Mend `input.gps` or "
    "`input.diary`, or set `quality.expect_deliveries = false` if nothing more is to come.",
)


@stage(
    version=5,
    reads=("forgotten",),
    writes=(*RAW, *RETAINED, "files"),
    settings=("input",),
    consults=("input.gps", "input.diary", *_OTHER_GROUPS),
    always=True,
)
def ingest(work: Work) -> Result:
    """Read new and changed files."""
    forgotten = Forgotten.of(work.read("forgotten").digest)
    inbox = _inbox(work)
    found = unsettled(work, inbox, forgotten)
    ledger = found.ledger

    settings = work.settings.input
    formats = Formats(settings, work.scratch, lambda: _inbox(work).find(settings.gps, settings.diary))
    loader = Loader(work, formats, forgotten)
    if withdrawal := work.run.request.withdrawal:
        loader.retire(ledger.withdraw(withdrawal))
    versions = ledger.versions_of(found.files, found.checksums)
    due = _due(work, ledger, versions)
    changed = _confirm_unchanged(work, loader, ledger, due)
    records = _load(work, loader, ledger, changed)
    _choose_readings(work, ledger)
    _save(work, ledger)

    missing = inbox.missing if work.settings.quality.expect_deliveries else []
    culprits = pd.DataFrame({"file": [forgotten.masked(path) for path in missing]})
    checks = [INPUTS_FOUND.check(culprits)]
    return Result(rows=records, figures=work.record("ingest/figures"), checks=checks)


def _inbox(work: Work) -> Inbox:
    return Inbox(work.project.folder, work.scratch, own_files(work.settings))


def _reading_key(work: Work, file: str) -> str:
    """A digest of all that decides how a file is read. Its name is among that, since it may give the subject."""
    settings = {name: value for name, value in work.settings.input if name not in ("gps", "diary")}
    return digest(work.stage.version, settings, file)


def _due(work: Work, ledger: Ledger, versions: list[Version]) -> list[Version]:
    """The versions that have no reading under the present settings, once outdated failures have left the ledger.

    A failure is a delivery that was unreadable. It has no records, so nothing is lost with it.
    """
    gone_failures = [delivery for delivery in ledger if delivery.problem and not delivery.is_present]
    for failure in gone_failures:
        ledger.remove(failure)
    is_forced = work.run.request.start == work.stage.name

    due = []
    for version in versions:
        if any(reading.is_withdrawn for reading in version.readings):
            continue
        key = _reading_key(work, version.found.name)
        # A file may have been unreadable only for having a namesake that is now gone, or for want of permission.
        may_have_mended = bool(gone_failures) or not version.checksum or is_forced
        failures = [reading for reading in version.readings if reading.problem]
        for failure in failures:
            has_other_role = failure.role != version.found.source.role
            if may_have_mended or has_other_role or not failure.was_read_with(key):
                ledger.remove(failure)
                version.readings.remove(failure)
        if is_forced:
            for reading in version.readings:
                reading.remove_reading_key(key)
        if not any(reading.was_read_with(key) for reading in version.readings):
            due.append(version)
    return due


def _confirm_unchanged(work: Work, loader: Loader, ledger: Ledger, due: list[Version]) -> list[Version]:
    """Where a version's chosen reading comes out the same under the present settings, note that in the ledger.

    The other versions are returned, since their records have yet to be stored.
    """
    chosen = {
        reading.delivery_id: version.found for version in due for reading in version.readings if reading.is_chosen
    }
    unchanged = loader.unchanged(chosen)
    for delivery in ledger:
        if delivery.delivery_id in unchanged:
            delivery.add_reading_key(_reading_key(work, delivery.file))
            delivery.settings_used = _settings_used(work, unchanged[delivery.delivery_id])
    unchanged_files = {chosen[delivery_id].name for delivery_id in unchanged}
    return [version for version in due if version.found.name not in unchanged_files]


def _load(work: Work, loader: Loader, ledger: Ledger, versions: list[Version]) -> int:
    """Store each version as a new delivery, and count the records."""
    by_id = {ledger.new_id(version): version for version in versions}
    outcomes = loader.load({delivery_id: version.found for delivery_id, version in by_id.items()})
    records = 0
    for delivery_id, outcome in outcomes.items():
        if not outcome.only_forgotten_subjects:  # a file of forgotten subjects alone leaves no trace
            delivery = _delivery(work, delivery_id, by_id[delivery_id], outcome, loader.forgotten)
            ledger.add(delivery)
            records += delivery.records
    return records


def _delivery(work: Work, delivery_id: int, version: Version, outcome: Outcome, forgotten: Forgotten) -> Delivery:
    earlier = next(iter(version.readings), None)
    return Delivery(
        delivery_id=delivery_id,
        file=version.found.name,
        revision=version.revision,
        role=outcome.role,
        format=outcome.layout.format if outcome.layout else None,
        records=0 if outcome.problem else outcome.records,
        problem=forgotten.masked(outcome.problem) if outcome.problem else None,
        stamp=version.found.source.stamp,
        checksum=version.checksum,
        relative_path=version.found.relative_path,
        arrived_run=earlier.arrived_run if earlier else work.run_id,
        arrived_at=earlier.arrived_at if earlier else work.run.started_at,
        reading_keys=_reading_key(work, version.found.name),
        settings_used=_settings_used(work, outcome),
    )


def _settings_used(work: Work, outcome: Outcome) -> str:
    return json.dumps({name: getattr(work.settings.input, name) for name in sorted(outcome.settings_used)})


def _choose_readings(work: Work, ledger: Ledger) -> None:
    """Of each version's readings, choose the one that fits the present settings best. On a tie, the choice stays."""
    for readings in ledger.readings_by_version():
        readable = [reading for reading in readings if not reading.problem]
        if len(readable) > 1:
            best = max(readable, key=lambda reading: (*_fit(work, reading), reading.is_chosen))
            for reading in readable:
                reading.is_chosen = reading is best


def _fit(work: Work, reading: Delivery) -> tuple[bool, bool]:
    """Whether a reading was made with all the present settings, and whether with those that its values depend on."""
    is_exact = reading.was_read_with(_reading_key(work, reading.file))
    return is_exact, not changed_settings(reading.settings_used, work.settings.input)


def _save(work: Work, ledger: Ledger) -> None:
    rows = pd.DataFrame(map(vars, ledger), columns=[field.name for field in fields(Delivery)])
    if rows.empty:
        work.retire("files", within="in_ledger")
    else:
        work.replace("files", rows, within="in_ledger")
