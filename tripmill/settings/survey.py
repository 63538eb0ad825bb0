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
    """A file of `subject, weight`. Without one, the column `weight` of `subjects.path` serves, or else all weigh 1."""
    day_start_h: int = Field(default=0, ge=0, le=12)
    """The local hour at which a travel day begins. With 3 or 4, the way home from a late evening counts with it."""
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
    max_groups: int = Field(default=200, ge=1)
    """The totals are not split by a column of the person file that has more values than this, such as an address."""
    # The factors are the UK's for 2010, from table 5.15 of Scottish Transport Statistics No 30.
    co2_car_g_per_km: NonNegativeFloat = 129
    """The CO2 for each kilometre that a person travels by car, at 1.6 people to a car."""
    co2_bus_g_per_km: NonNegativeFloat = 135
    """The same by bus."""
    co2_rail_g_per_km: NonNegativeFloat = 57
    """The same by train, metro or tram."""
    co2_air_g_per_km: NonNegativeFloat = 97
    """The same by air, on a flight of about 1,100 km."""
    co2_other_g_per_km: NonNegativeFloat | None = None
    """The same by the mode `other`. Without it, the emissions of such a trip are unknown."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {"fleet": {"tabulate": False}, "ships": {"tabulate": False}}

    @property
    def co2_g_per_km(self) -> dict[str, float | None]:
        """The factor of each mode."""
        return {
            "walk": 0,
            "bike": 0,
            "bus": self.co2_bus_g_per_km,
            "car": self.co2_car_g_per_km,
            "rail": self.co2_rail_g_per_km,
            "air": self.co2_air_g_per_km,
            "other": self.co2_other_g_per_km,
        }
