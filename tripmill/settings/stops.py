"""Settings: What counts as a stop."""

from typing import Any, ClassVar, Literal

from pydantic import NonNegativeFloat, PositiveFloat

from tripmill.settings.group import Group


class StopSettings(Group):
    """What counts as a stop."""

    method: Literal["mended", "published"] = "mended"
    """`published` clusters the fixes as the paper does, and knows nothing of silences, accuracy or jams."""
    radius_m: PositiveFloat = 45
    """The largest circle, around their mean, that the fixes of one stop may fill (the paper's R)."""
    min_duration_s: PositiveFloat = 300
    """A stop lasts longer than this (the paper's T)."""
    still_s: PositiveFloat = 150
    """Fixes that remain in one circle for longer than this show a subject at rest. Stops are put together from such
    times, whatever `min_duration_s` is. `published` uses half of that setting instead."""
    merge_distance_m: NonNegativeFloat = 100
    """Successive stops whose centres are nearer than this become one, if the pause between them is short."""
    merge_pause_s: NonNegativeFloat = 800
    """The pause between two stops must be shorter than this for them to become one."""
    drift_m: NonNegativeFloat = 250
    """Indoors a receiver strays this far. Nearer stops become one too if the track jumps there and back, or jumps
    between two long stops."""
    silence_s: PositiveFloat = 120
    """A longer time between two fixes is a silence: what happened in it is inferred, not observed."""
    max_silence_s: PositiveFloat = 604_800
    """No stop runs through a longer silence. A silence of over a day must also end at the place where it began."""
    reach_m: PositiveFloat = 1000
    """A silence can be a stop if the signal returns within this distance. It may return farther away if the subject
    rides out of the silence."""
    slow_speed_mps: PositiveFloat = 1.2
    """The speed at which a subject is taken to leave a stop during a silence. That time is not part of the stop."""
    unseen_kilometre_s: NonNegativeFloat = 1200
    """A silence that is no stop and ends 1 km away is travel if it lasts no longer than this, and otherwise a gap.
    Four times as far may take twice as long, since longer trips are faster."""
    max_jam_s: NonNegativeFloat = 1800
    """A halt no longer than this is not a stop if the subject creeps on through it, as in a jam. 0 keeps every halt."""
    creep_m: PositiveFloat = 90
    """A subject creeps through a halt who advances this far in it, and half as far in the middle half of its time."""
    max_transfer_s: NonNegativeFloat = 1200
    """A stop no longer than this, which ends by boarding a vehicle, is a transfer and ends no trip."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {
        "fleet": {
            "drift_m": 0,
            "silence_s": 300,
            "reach_m": 500,
            "slow_speed_mps": 3,
            "unseen_kilometre_s": 600,
            "creep_m": 60,
            "max_transfer_s": 0,
        },
        "ships": {
            "radius_m": 250,
            "min_duration_s": 1800,
            "still_s": 900,
            "merge_distance_m": 600,
            "merge_pause_s": 3600,
            "drift_m": 0,
            "silence_s": 1800,
            "max_silence_s": 86_400,
            "slow_speed_mps": 1,
            "unseen_kilometre_s": 3600,
            "max_jam_s": 0,
            "creep_m": 500,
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

    @property
    def brief_stop_s(self) -> float:
        """The least duration by which stops are first found. Those under `min_duration_s` are dropped last of all."""
        return self.min_duration_s if self.method == "published" else min(self.min_duration_s, 2 * self.still_s)
