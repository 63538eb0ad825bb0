"""Subjects who were forgotten. Only a digest of each id is kept, by which it is known again in records and names."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256

_WORD_STARTS = re.compile(r"(?<![^\W_])(?=.)")
_WORD_ENDS = re.compile(r"(?<=.)(?![^\W_])")
_LONGEST_ID = 100  # characters; an e-mail address or a UUID is shorter
_SHORT_ID = 2  # characters; so short an id turns up by chance in dates and numbered files


def digest_of(subject: str) -> str:
    """What the table `forgotten` holds for a subject."""
    return sha256(subject.encode()).hexdigest()


@dataclass(frozen=True)
class Forgotten:
    """The digests of some subjects. It is false if there are none."""

    digests: frozenset[str]

    @classmethod
    def of(cls, digests: Iterable[str]) -> "Forgotten":
        return cls(frozenset(digests))

    def __bool__(self) -> bool:
        return bool(self.digests)

    def includes(self, subject: str) -> bool:
        return digest_of(subject) in self.digests

    def masked(self, text: str) -> str:
        """A path or a message in which each forgotten id, in any letter case, has become a placeholder."""
        parts = []
        copied_to = 0
        for start, end, digest in self._mentions(text) if self else ():
            if start >= copied_to:
                parts += [text[copied_to:start], f"[forgotten{digest[:4]}]"]
                copied_to = end
        return "".join([*parts, text[copied_to:]])

    def _mentions(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where an id stands as whole words, and its digest: from left to right, and the longest first."""
        ends = [match.start() for match in _WORD_ENDS.finditer(text)]
        for start in (match.start() for match in _WORD_STARTS.finditer(text)):
            for end in reversed([end for end in ends if start < end <= start + _LONGEST_ID]):
                words = text[start:end]
                if len(words) <= _SHORT_ID and not _is_whole_name(text, start, end):
                    continue
                spellings = {words, words.lower(), words.upper(), words.title()}
                for digest in sorted(self.digests & set(map(digest_of, spellings))):
                    yield start, end, digest


def _is_whole_name(path: str, start: int, end: int) -> bool:
    """Whether a part of a path is the whole name of a folder, or that of a file less its extension."""
    return path[:start][-1:] in ("", "/") and path[end:][:1] in ("", "/", ".")
