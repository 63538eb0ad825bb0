"""Settings: What counts as a trip."""

from typing import Any, ClassVar

from pydantic import NonNegativeFloat, PositiveFloat

from tripmill.settings.group import Group


class TripSettings(Group):
    """What counts as a trip."""

    long_distance_m: PositiveFloat = 100_000
    """A trip at least this long is marked `is_long_distance`, and the survey's totals count it apart."""
    min_fare_m: NonNegativeFloat = 300
    """An occupied run over less distance is `too_short`."""
    min_fare_s: NonNegativeFloat = 60
    """An occupied run of less time is `too_short`."""
    max_fare_s: PositiveFloat = 7200
    """An occupied run of more time is `meter_stuck`."""
    max_silence_s: PositiveFloat = 21_600
    """A longer silence ends a run of one `trip` value, unless the distance across it makes it plausible travel. So a
    value that is used again on the next day begins a new trip."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {
        "ships": {"long_distance_m": 1_000_000, "max_silence_s": 604_800}
    }
