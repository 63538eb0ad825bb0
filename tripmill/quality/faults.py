"""Why a file is quarantined, in a sentence that says what to change."""

from tripmill.readers.problems import ADVICE

_SWAP = "latitude and longitude look swapped; swap their names in the file's header, input.columns or input.names"
_ADVICE = ADVICE | {
    "swapped_axes": f"has a latitude past 90 degrees: {_SWAP}",
    "off_the_earth": "has a position that is not on Earth; if the coordinates are not degrees, set input.crs",
    "null_island": "has the position 0, 0, which a receiver writes when it has none",
    "impossible_time": "has a time before 1900 or after 2200",
    "ends_before_start": "ends before it starts; check that the two columns are not swapped",
}

SWAPPED_ON_MAP = f"its positions lie far from the road map, but on it the other way round: {_SWAP}"


def mostly_invalid(invalid: int, records: int, fault: str) -> str:
    """The reason for a file with too many invalid records, given the commonest fault among them."""
    return f"{invalid:,} of its {records:,} records are invalid; most often a record {_ADVICE[fault]}"
