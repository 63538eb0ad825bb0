"""Searching the fixes of a file that may be too large for memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tripmill.kernels import Flags, Floats, Ints


class FileFixes(NamedTuple):
    """Some valid fixes of one file. A subject is a number."""

    subject: Ints
    line: Ints
    micros: Ints
    lat: Floats
    lon: Floats

    def take(self, rows: Ints | Flags) -> "FileFixes":
        """Some of the fixes, by their places or by a mask."""
        return FileFixes(self.subject[rows], self.line[rows], self.micros[rows], self.lat[rows], self.lon[rows])


Scan = Callable[[], Iterator[FileFixes]]
"""Goes through all the valid fixes of a file, a part at a time. It can be called again and again."""

SortKey = Callable[[FileFixes], Ints]
"""Gives a number for each fix, such as its line or its time."""


def concatenated(parts: Iterable[FileFixes]) -> FileFixes:
    """The fixes of one or more parts together."""
    return FileFixes(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def preceding(targets: FileFixes, candidates: Iterable[FileFixes], key: SortKey) -> tuple[FileFixes, Flags]:
    """For each target, the candidate of the same subject whose key is the greatest that is less than its own.

    Also returns which targets have one. A target that has none gets itself.
    """
    found = targets
    is_found = np.zeros(len(targets.line), bool)
    for part in candidates:
        rivals = concatenated([found.take(is_found), part.take(np.isin(part.subject, targets.subject))])
        place = _places_of_preceding(targets, rivals, key)
        is_found = place >= 0
        place_among_both = np.where(is_found, len(targets.line) + place, np.arange(len(targets.line)))
        found = concatenated([targets, rivals]).take(place_among_both)
    return found, is_found


def following(targets: FileFixes, candidates: Iterable[FileFixes], key: SortKey) -> tuple[FileFixes, Flags]:
    """As `preceding`, but the candidate whose key is the least that is greater than the target's."""
    return preceding(targets, candidates, lambda fixes: -key(fixes))


def _places_of_preceding(targets: FileFixes, candidates: FileFixes, key: SortKey) -> Ints:
    """The place of each target's candidate, or -1. Both are sorted together, and each target looks back."""
    count = len(targets.line)
    subject = np.concatenate([targets.subject, candidates.subject])
    order = np.lexsort((np.concatenate([key(targets), key(candidates)]), subject))  # in a tie, the target comes first
    is_target = order < count
    latest_candidate = np.maximum.accumulate(np.where(is_target, -1, np.arange(len(order))))[is_target]
    target = order[is_target]
    candidate = order[latest_candidate]
    has_one = (latest_candidate >= 0) & (subject[candidate] == subject[target])
    places = np.empty(count, np.int64)
    places[target] = np.where(has_one, candidate - count, -1)
    return places
