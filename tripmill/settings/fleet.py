"""Settings: A fleet's everyday figures."""

from typing import Any, ClassVar

from pydantic import PositiveFloat

from tripmill.settings.group import Group


class FleetSettings(Group):
    """A fleet's everyday figures."""

    tabulate: bool = False
    """Whether the pipeline sums up the vehicles' days, the fleet's hours and the speeds of named roads."""
    parked_s: PositiveFloat = 3600
    """A vacant vehicle whose stop lasts this long is parked, and not in use. A shorter one may be a wait for a fare."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {"fleet": {"tabulate": True}}
