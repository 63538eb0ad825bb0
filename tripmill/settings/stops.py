"""Settings: What counts as a stop."""

from typing import Any, ClassVar, Literal

from pydantic import NonNegativeFloat, PositiveFloat

from tripmill.settings.group import Group


class StopSettings(Group):
    """What counts as a stop."""

    method: Literal["mended", "published"] = "mended"
    """`published` clusters the fixes as the paper does, and knows nothing of silences, tunnels or jams."""
    radius_m: PositiveFloat = 60
    """The largest circle, around their mean, that fixes of one stay may fill (the paper's R)."""
    min_duration_s: PositiveFloat = 300
    """A stop lasts longer than this (the paper's T)."""
    merge_distance_m: NonNegativeFloat = 150
    """Successive stays whose centres are nearer than this are one stop, if the pause between them is short."""
    merge_pause_s: NonNegativeFloat = 800
    """The pause between two stays must be shorter than this for them to be one stop."""
    silence_s: PositiveFloat = 120
    """A longer time between two fixes is a silence: what happened in it is inferred, not observed."""
    max_silence_s: NonNegativeFloat = 48 * 3600
    """No stop runs through a longer silence."""
    reach_m: NonNegativeFloat = 1000
    """A silence can be a stay only if the signal returns within this distance."""
    slow_speed_mps: PositiveFloat = 1.2
    """The pace of leaving a stop unseen. The time that this takes is not part of the stop."""
    max_transfer_s: NonNegativeFloat = 1200
    """A stop no longer than this, which ends by boarding a vehicle, is a transfer and ends no trip."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {
        "fleet": {"silence_s": 300, "reach_m": 500, "slow_speed_mps": 3, "max_transfer_s": 0},
        "ships": {
            "radius_m": 400,
            "min_duration_s": 1800,
            "merge_distance_m": 800,
            "merge_pause_s": 1800,
            "silence_s": 1800,
            "reach_m": 1000,
            "slow_speed_mps": 1,
            "max_transfer_s": 0,
        },
    }
    published: ClassVar[dict[str, Any]] = {
        "method": "published",
        "radius_m": 60,
        "min_duration_s": 600,
        "merge_distance_m": 100,
        "merge_pause_s": 800,
        "max_transfer_s": 0,
    }
