"""The ledger of deliveries, which is the table `files`: telling new files from changed, moved and unchanged ones."""

from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

from tripmill.readers.sources import Source
from tripmill.tasks.run import Withdrawal


@dataclass(kw_only=True)
class Delivery:
    """A row of `files`."""

    delivery_id: int
    file: str
    revision: int
    role: str
    format: str | None
    records: int
    problem: str | None
    stamp: str
    checksum: str
    relative_path: str | None
    arrived_run: int
    arrived_at: datetime
    reading_keys: str
    settings_used: str
    is_present: bool = True
    is_chosen: bool = True
    is_withdrawn: bool = False

    def was_read_with(self, reading_key: str) -> bool:
        return reading_key in self.reading_keys.split()

    def add_reading_key(self, reading_key: str) -> None:
        self.reading_keys = f"{self.reading_keys} {reading_key}".strip()

    def remove_reading_key(self, reading_key: str) -> None:
        self.reading_keys = self.reading_keys.replace(reading_key, "").strip()


class FoundFile(NamedTuple):
    """A file under the input paths. `name` and `relative_path` are as in `files`: they name no forgotten subject."""

    source: Source
    name: str
    relative_path: str


class Version(NamedTuple):
    """The content that a file has now, and the deliveries that earlier runs made of it. A new version has none."""

    found: FoundFile
    revision: int
    checksum: str
    readings: list[Delivery]


class Ledger:
    """The deliveries that a run may change, under the names of their files. `stored_ids` are those of all."""

    def __init__(self, stored_ids: Container[int]) -> None:
        self._by_file: dict[str, list[Delivery]] = defaultdict(list)
        self._stored_ids = stored_ids
        self._new_ids: set[int] = set()

    def __iter__(self) -> Iterator[Delivery]:
        return iter([delivery for deliveries in self._by_file.values() for delivery in deliveries])

    def add(self, delivery: Delivery) -> None:
        self._by_file[delivery.file].append(delivery)

    def remove(self, delivery: Delivery) -> None:
        self._by_file[delivery.file].remove(delivery)

    def new_id(self, version: Version) -> int:
        """An id that no delivery has. A version's first reading gets the same one in any order of runs."""
        for attempt in count():
            text = f"{version.found.name}\0{version.checksum}\0{version.revision}" + "\0" * attempt
            hashed = blake2b(text.encode(), digest_size=8).digest()
            delivery_id = int.from_bytes(hashed) >> 1  # 63 bits fit a signed BIGINT
            if delivery_id not in self._stored_ids and delivery_id not in self._new_ids:
                break
        self._new_ids.add(delivery_id)
        return delivery_id

    def checksums(self, found_files: list[FoundFile]) -> dict[str, str]:
        """The checksum of each file, by its name."""
        return {found.name: self._checksum(found) for found in found_files}

    def versions_of(self, found_files: list[FoundFile], checksums: dict[str, str]) -> list[Version]:
        """The version that each file now holds. The ledger follows moved files, and notes which versions are there."""
        self._follow_moves(found_files, checksums)
        for delivery in self:
            delivery.is_present = False
        versions = [self._version(found, checksums[found.name]) for found in found_files]
        for version in versions:
            for delivery in version.readings:
                delivery.is_present = True
                delivery.stamp = version.found.source.stamp
                delivery.relative_path = version.found.relative_path
        return versions

    def readings_by_version(self) -> list[list[Delivery]]:
        """The deliveries, grouped so that those of one version of one file are together."""
        grouped = defaultdict(list)
        for delivery in self:
            grouped[delivery.file, delivery.revision].append(delivery)
        return list(grouped.values())

    def withdraw(self, withdrawal: Withdrawal) -> list[int]:
        """Mark deliveries as withdrawn, and give their ids. They stay in the ledger, so as not to be read again."""
        withdrawn = [delivery for delivery in self if withdrawal.covers(delivery.file, delivery.revision)]
        for delivery in withdrawn:
            delivery.is_withdrawn = True
        return [delivery.delivery_id for delivery in withdrawn]

    def _newest(self, name: str) -> Delivery | None:
        return max(self._by_file.get(name, ()), key=lambda delivery: delivery.revision, default=None)

    def _checksum(self, found: FoundFile) -> str:
        """The file is read only if its stamp has changed. One that cannot be opened has an empty checksum."""
        newest = self._newest(found.name)
        if newest and newest.checksum and newest.stamp == found.source.stamp:
            return newest.checksum
        with suppress(OSError):  # the reader will say why
            return found.source.checksum()
        return ""

    def _version(self, found: FoundFile, checksum: str) -> Version:
        newest = self._newest(found.name)
        if newest is None:
            return Version(found, 1, checksum, [])
        if newest.checksum != checksum:
            return Version(found, newest.revision + 1, checksum, [])
        readings = [delivery for delivery in self._by_file[found.name] if delivery.revision == newest.revision]
        return Version(found, newest.revision, checksum, readings)

    def _follow_moves(self, found_files: list[FoundFile], checksums: dict[str, str]) -> None:
        """Rename the deliveries of each file that has moved.

        A known file is *displaced* if its newest version is no longer found under its name. A file with an unknown name
        is taken for it if the two have the same absolute path, the same path from the project, or the same content.
        """
        newest = filter(None, map(self._newest, self._by_file))
        displaced = [delivery for delivery in newest if checksums.get(delivery.file) != delivery.checksum]
        by_path = {delivery.relative_path: delivery.file for delivery in displaced}
        by_path |= {delivery.file: delivery.file for delivery in displaced}
        by_content = defaultdict(list)
        for delivery in displaced:
            if delivery.records and not delivery.is_withdrawn:
                by_content[delivery.checksum].append(delivery.file)

        moved: set[str] = set()
        has_moved = True
        while has_moved:  # where files are rotated, each move frees the name for the next
            has_moved = False
            for found in found_files:
                if self._by_file.get(found.name):
                    continue
                same_path = map(by_path.get, [found.source.location, found.relative_path])
                candidates = [*same_path, *by_content[checksums[found.name]]]
                old_name = next((name for name in candidates if name and name not in moved), None)
                if old_name:
                    moved.add(old_name)
                    self._rename(old_name, found.name)
                    has_moved = True

    def _rename(self, old_name: str, new_name: str) -> None:
        self._by_file[new_name] = self._by_file.pop(old_name)
        for delivery in self._by_file[new_name]:
            delivery.file = new_name
