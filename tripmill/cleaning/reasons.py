"""Why a record is rejected."""

from enum import IntEnum

from tripmill.readers.problems import ADVICE


class RejectReason(IntEnum):
    """A GPS record's verdict while it is cleaned. The name, in lower case, is its word in `rejects.reason`."""

    ACCEPTED = 0
    UNREADABLE = 1  # the record came with a `problem`, which is given as its reason
    NO_SUBJECT = 2
    BAD_TIME = 3
    BAD_POSITION = 4
    NULL_ISLAND = 5
    HDOP = 6
    SATELLITES = 7
    ACCURACY = 8
    REPEAT = 9
    CONFLICT = 10
    SPIKE = 11
    FROZEN = 12
    SHARED_ID = 13


def _meaning_of_problem(advice: str) -> str:
    """A reader's advice says what is wrong with a record, and after a semicolon what to do about it."""
    what_is_wrong, _, _ = advice.partition(";")
    return f"The record {what_is_wrong}."


REASONS = {
    "quarantined": "Its file is in quarantine.",
    **{problem: _meaning_of_problem(advice) for problem, advice in ADVICE.items()},
    "bad_time": "The time cannot be read, or is not between 1900 and 2200.",
    "bad_position": "The position cannot be read, or is not on Earth.",
    "null_island": "The position is 0, 0, which receivers write when they have none.",
    "hdop": "The horizontal dilution of precision is too high.",
    "satellites": "Too few satellites were in use.",
    "accuracy": "The accuracy is poor, and better fixes stand in for it.",
    "repeat": "Another record says the same.",
    "conflict": "Another record gives another position for the same time, and fits the track better.",
    "spike": "The position jumps away from the track.",
    "frozen": "The receiver was stuck at one position.",
    "shared_id": "Two receivers used this id on this day.",
    "ends_before_start": "The diary row ends before it starts.",
}
"""Every word in `rejects.reason`, and what it means."""
