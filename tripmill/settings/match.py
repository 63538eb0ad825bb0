"""Settings: How trips are matched to roads."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from tripmill.settings.group import Group
from tripmill.settings.modes import Mode


class MatchSettings(Group):
    """How trips are matched to roads."""

    method: Literal["likelihood", "pc_atd"] = "likelihood"
    """`likelihood` weighs noise, time, road class and turns, and may skip a fix. `pc_atd` is the paper's rule."""
    modes: tuple[Mode, ...] = ("walk", "bike", "bus", "car")
    """The pipeline matches the legs of these modes, each in its own. If the list is empty, it matches whole trips."""
    vehicle: Literal["car", "taxi", "bus"] = "car"
    """Whose rules bind legs by car, and whole trips. With `modes.fixed` at walk, bike or bus, whole trips take that."""
    radius_m: float = Field(default=150.0, ge=10, le=1000)
    """A fix with no road this near is off the map."""
    noise_m: float = Field(default=10.0, ge=1, le=200)
    """The error of a fix, as a standard deviation. `likelihood` starts here, and adapts along each trip."""
    max_gap_s: float = Field(default=600.0, gt=0)
    """A route breaks at a longer silence, rather than guess the roads in between."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {
        "fleet": {"modes": (), "vehicle": "taxi"},
        "ships": {"modes": ()},
    }
    published: ClassVar[dict[str, Any]] = {"method": "pc_atd", "radius_m": 100.0, "noise_m": 20.0}
