"""Settings: What counts as a detour."""

from typing import Any, ClassVar

from pydantic import Field

from tripmill.settings.group import Group


class DetourSettings(Group):
    """What counts as a detour."""

    judge: bool = False
    """Whether the pipeline judges trips at all. People may drive as they please, so only `fleet` does."""
    gamma: float = Field(default=1.3, gt=1, le=100)
    """A trip that is more than this many times worse than its peers, or than the best route, is a detour."""
    benefit_of_doubt: bool = True
    """Whether doubts go the driver's way. If not, the matched metres and the elapsed seconds count as they stand."""
    short_ride_m: float = Field(default=4000.0, gt=0)
    """The excess of a shorter ride is measured against this length, so by default a detour wastes 1.2 km or more."""
    min_peers: int = Field(default=8, ge=3, le=30)
    """A ride is set beside other vehicles' rides between the same two places if there are at least this many."""
    min_halt_s: float = Field(default=100.0, gt=0)
    """Fixes that stand still this long mark a call at which the passenger may have had business."""
    min_delay_s: float = Field(default=300.0, ge=0)
    """A trip on a sound route is a `delay` if it took this much longer than usual, and half as long again."""
    verdicts: str = "verdicts.csv"
    """A CSV or Excel file of `trip_id, verdict, note`. A file of the default name need not exist."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {"fleet": {"judge": True}}
    published: ClassVar[dict[str, Any]] = {"gamma": 1.4, "benefit_of_doubt": False}
