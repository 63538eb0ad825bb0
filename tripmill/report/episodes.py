"""The stops, legs, gaps and diary entries of a day, in words."""

from collections.abc import Iterator
from typing import Any

from tripmill.report.words import distance, duration, percent, words

Episode = dict[str, Any]
"""A row of `sql/report/day_episodes.sql`."""

_UNSEEN_ENDS = {
    "start_unseen": "its start was not seen",
    "unfinished": "its end was not seen",
    "partial": "neither end was seen",
}


def title_of(episode: Episode) -> str:
    """What an episode is, as in `Stop at Millbrook` or `Diary: Bus`."""
    what = words(episode["look"])
    if episode["kind"] == "diary":
        return f"Diary: {what}"
    if episode["submode"] or episode["line"]:
        return " ".join(filter(None, [words(episode["submode"] or episode["look"]), episode["line"]]))
    if episode["name"]:
        return f"{what} {_at(episode['name'])}"
    return what


def details_of(episode: Episode) -> Iterator[str]:
    """Each thing that is known of an episode."""
    yield duration(episode["end_s"] - episode["start_s"])
    if episode["observed_s"] is not None:
        yield f"{duration(episode['observed_s'])} observed"
    if episode["status"] in _UNSEEN_ENDS:
        yield _UNSEEN_ENDS[episode["status"]]
    if episode["radius_m"] is not None:
        yield f"radius {distance(episode['radius_m'])}"
    if episode["distance_m"] is not None:
        yield f"{distance(episode['distance_m'])} travelled"
    if episode["confidence"] is not None:
        yield f"confidence {percent(episode['confidence'])}"
    if episode["corrected_from"]:
        yield f"corrected from {episode['corrected_from']}"
    if episode["is_added"]:
        yield "added by the analyst"
    if episode["purpose"]:
        yield f"purpose: {episode['purpose']}"
    if episode["trip_id"]:
        yield f"trip {episode['trip_id']}"


def _at(name: str) -> str:
    return name if name.startswith("near ") else f"at {name}"
