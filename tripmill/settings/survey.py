"""Settings: The rules behind the survey's tables."""

from typing import Any, ClassVar

from pydantic import Field, NonNegativeFloat

from tripmill.settings.group import Group


class SurveySettings(Group):
    """The rules behind the survey's tables."""

    corrections: str | None = None
    """The analyst's file of `subject, started_at, finished_at, action, value`, applied anew in every run."""
    tabulate: bool = True
    """Whether to make `days`, the reconciliation with diaries and the headline tables."""
    weights: str | None = None
    """A file of `subject, weight`. Without one, every person weighs the same."""
    min_tracked_s: float = Field(default=12 * 3600, ge=0, le=86_400)
    """A day is not valid unless stops and trips account for at least this much of it."""
    # A receiver can take three minutes to find its position, and in that time a vehicle at 100 km/h goes 5 km.
    max_unseen_m: NonNegativeFloat = 5000
    """A day is not valid if it holds untracked time after which the person turns up farther away than this."""
    min_trip_m: NonNegativeFloat = 100
    """A shorter trip counts in no total, and is not expected in a diary."""
    diary_tolerance_s: NonNegativeFloat = 900
    """A reported trip and a tracked one that hardly overlap are still the same if they start this close together."""
    confidence_level: float = Field(default=0.95, gt=0, lt=1)
    """The confidence level of the intervals in the survey's tables."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {"fleet": {"tabulate": False}, "ships": {"tabulate": False}}
