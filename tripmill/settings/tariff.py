"""Settings: What the meter charges."""

from pydantic import Field

from tripmill.settings.group import Group


class TariffSettings(Group):
    """What the meter charges. Until it is set, money is counted in units of one kilometre's charge."""

    currency: str = Field(default="", max_length=12)
    """Printed beside sums of money, such as `USD`."""
    flag_fall: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    """The charge for starting a ride."""
    included_m: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    """The distance that the flag fall pays for."""
    per_km: float = Field(default=1.0, ge=0, allow_inf_nan=False)
    """The charge for each further kilometre."""
    per_minute: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    """The charge for each minute of a ride, where time is charged as well as distance."""
