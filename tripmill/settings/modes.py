"""Settings: How legs are cut and named."""

from typing import Any, ClassVar, Literal, get_args

from pydantic import Field

from tripmill.settings.group import Group

Mode = Literal["walk", "bike", "bus", "car", "rail", "air", "other"]
MODES: tuple[Mode, ...] = get_args(Mode)


class ModeSettings(Group):
    """How legs are cut and named."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {"fleet": {"fixed": "car"}, "ships": {"fixed": "other"}}
    published: ClassVar[dict[str, Any]] = {"step_s": 0, "cuts": "turning_points", "network": "published"}

    fixed: Mode | Literal["none"] = "none"
    """The mode of every leg, where it is known beforehand. With `none` it is inferred."""
    step_s: float = Field(default=10, ge=0, le=60)
    """Speeds and turns are measured over at least this long, and longer where accuracy is poor. 0 uses every fix."""
    cuts: Literal["walks", "turning_points"] = "walks"
    """Whether trips are cut where a walk begins or ends, or at the paper's turning points."""
    min_walk_s: float = Field(default=150, ge=0, le=3600)
    """Less time than this at walking speed between two rides is congestion, and not a change of vehicles."""
    turning_speed_mps: float = Field(default=1.0, gt=0, le=50)
    """If `cuts` is `turning_points`, a turning point is slower than this."""
    turning_angle_deg: float = Field(default=20, gt=0, le=360)
    """If `cuts` is `turning_points`, a turning point turns by less than this. Above 180 the speed alone decides."""
    network: Literal["extended", "published"] = "extended"
    """Whether the network also sees halts, corners, silences and transit lines, or only the paper's four features."""
    max_label_s: float = Field(default=4 * 3600, gt=0)
    """A leg in a diary that is longer than this stands for a whole outing, and neither trains nor scores the model."""
    main_mode: Literal["distance", "duration", "priority"] = "distance"
    """A trip's main mode is the one with the most distance, or the most time, or the first in `priority`."""
    priority: tuple[Mode, ...] = ("air", "rail", "bus", "car", "other", "bike", "walk")
    """The order of modes for the rule `priority`, which also settles ties. Modes left out come last."""
