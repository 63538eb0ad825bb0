"""Settings: The coast, and what counts as a berth, a call and a voyage."""

from typing import Any, ClassVar

from pydantic import Field, PositiveFloat

from tripmill.settings.group import Group


class ShipSettings(Group):
    """The coast, and what counts as a berth, a call and a voyage. They apply where `pois.voyages` is on."""

    coast: bool = True
    """Whether to use OpenStreetMap's coastline. With no coast, all water is treated as rivers and lakes are."""
    land: str | None = None
    """A layer of polygons of land, which takes the place of that coastline."""
    berth_m: float = Field(default=300, ge=0, le=10_000)
    """A ship this near the shore is at a berth, unless it shows or says that it is at anchor."""
    anchorage_m: float = Field(default=40_000, ge=0, le=100_000)
    """How far an anchorage may lie from the shore, and from the port that it serves."""
    min_turnaround_s: PositiveFloat = 180
    """A halt in a port that is too brief for a stop is still a call if it lasts this long."""
    max_silence_s: PositiveFloat = 21_600
    """No voyage runs through a longer silence. One that begins at sea is a row of `silences`."""
    type_column: str | None = None
    """The column of `subjects` by which calls, voyages, flows and times in port are split. Left out, it is
    `ship_type`, `vessel_type` or `type`."""

    published: ClassVar[dict[str, Any]] = {"coast": False}
