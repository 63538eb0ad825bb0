"""Why a file is quarantined, in a sentence that says what to change."""

_SWAP = "latitude and longitude look swapped. Swap the two columns' names in the file, `input.columns` or `input.names`"
_ADVICE = {
    "swapped_axes": _SWAP,
    "bad_position": "the position is impossible. If the coordinates are not degrees, set `input.crs`",
    "no_position": "the position is empty. Check the columns with `tripmill init`, and name them in `input.names`",
    "null_island": "the position is 0, 0, which a receiver writes when it has none",
    "bad_time": "the time is unreadable or impossible. ISO 8601, as in 2024-05-06T07:08:09Z, is always read",
    "no_time": "the time is empty. Check the columns with `tripmill init`, and name them in `input.names`",
    "no_subject": "the subject is empty. Name another column, or `-` for none, in `input.names`",
    "wrong_field_count": "the row has too many or too few fields",
    "ends_before_start": "the row ends before it starts. Check that the two columns are not swapped",
}

SWAPPED_ON_MAP = f"its positions are far from the road map, but on it the other way round: {_SWAP}"


def mostly_invalid(invalid: int, records: int, fault: str) -> str:
    """The reason for a file with too many invalid records, given the commonest fault among them."""
    commonest = _ADVICE.get(fault, f"the fault is {fault}")
    return f"{invalid:,} of its {records:,} records are invalid, more than `quality.max_invalid_share`; most often {commonest}"
