"""Settings: Which records become fixes, and which days can be trusted."""

from typing import Any, ClassVar

from pydantic import Field

from tripmill.settings.group import Group


class CleanSettings(Group):
    """Which records become fixes, and which days can be trusted."""

    max_hdop: float = Field(default=5.0, gt=0)
    """A record with a higher horizontal dilution of precision is rejected."""
    min_satellites: int = Field(default=3, ge=0)
    """A record taken with fewer satellites is rejected."""
    reject_inaccurate: bool = True
    """Whether to reject a record of poor accuracy where better ones stand in for it."""
    max_accuracy_m: float = Field(default=100.0, gt=0)
    """A reported accuracy worse than this is poor."""
    reject_spikes: bool = True
    """Whether to reject a few records that jump away from the track."""
    jump_speed_mps: float = Field(default=35.0, gt=0)
    """A sudden step faster than this is a jump. Steady travel, as in a train or an aircraft, may be faster."""
    max_speed_mps: float = Field(default=350.0, gt=0)
    """The fastest steady travel. Any faster step is a jump."""
    silence_s: float = Field(default=300.0, gt=0)
    """A longer time between two fixes is a silence, and does not count as observed in `coverage`."""
    still_is_frozen: bool = False
    """Whether a day at exactly one position means a frozen receiver, even if it reports no speed."""
    shared_id_swaps_per_fix: float = Field(default=0.2, gt=0)
    """A day whose records change over between two distant tracks this often has two receivers under one id."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {
        "fleet": {"max_speed_mps": 70.0, "still_is_frozen": True, "shared_id_swaps_per_fix": 0.05},
        "ships": {"jump_speed_mps": 25.0, "max_speed_mps": 40.0, "silence_s": 1800.0, "shared_id_swaps_per_fix": 0.05},
    }
    published: ClassVar[dict[str, Any]] = {"reject_inaccurate": False, "reject_spikes": False}
