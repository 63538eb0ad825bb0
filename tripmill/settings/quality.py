"""Settings: The gate and the warnings."""

from typing import Any, ClassVar

from pydantic import Field

from tripmill.settings.group import Group


class QualitySettings(Group):
    """The gate and the warnings. A suite can use any of these as a `$PARAMETER`."""

    max_invalid_share: float = Field(default=0.5, ge=0, le=1)
    """A file is quarantined if a greater share of its records is invalid."""
    min_volume_share: float = Field(default=0.3, ge=0, le=1)
    """Warn of a run that brings less than this share of the usual number of records."""
    expect_deliveries: bool = True
    """Whether to warn when a regular feed thins, stops or vanishes. Turn it off when a survey has finished."""
    min_observed_s: float = Field(default=600.0, ge=0)
    """Warn if most days are observed for less time than this."""
    max_silence_s: float = Field(default=6 * 3600.0, gt=0)
    """Warn if most days have a longer silence than this."""
    max_interval_s: float = Field(default=120.0, gt=0)
    """Warn if many days have a longer typical time between fixes than this."""
    max_off_map_share: float = Field(default=0.5, ge=0, le=1)
    """Warn if a greater share of the positions is over 100 m from every road."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {"ships": {"max_interval_s": 1800.0}}
