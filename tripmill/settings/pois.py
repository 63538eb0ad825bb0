"""Settings: What counts as a point of interest."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, field_validator

from tripmill.settings.group import Group


class PoiSettings(Group):
    """What counts as a point of interest."""

    evidence: Literal["stops", "fares", "still_fixes", "slow_fixes"] = "stops"
    """What counts as evidence of a place: `stops`; `fares`, which adds pick-ups and drop-offs to the stops;
    `still_fixes`, the time spent lying still; or `slow_fixes`, the paper's count of stop points."""
    cell_m: float = Field(default=30, ge=10, le=200_000)
    """The width of a cell of the grid, the paper's d."""
    even_cells: bool = True
    """Whether cells keep their width at any latitude. If not, they are square in degrees."""
    template_cells: int = Field(default=5, ge=1, le=25)
    """The width of the dilating square, the paper's w. Cells up to this far apart can join."""
    regions: Literal["peaks", "connected"] = "peaks"
    """`peaks` makes a poi of each local peak of evidence. `connected`, the paper's way, joins squares that touch."""
    min_cell_weight: float | None = Field(default=None, ge=0)
    """A cell counts when its evidence is over this, the paper's theta. Left out, it is chosen from the data."""
    strictness: float = Field(default=0.35, ge=0, le=100)
    """A poi needs evidence of this times ln(10 + subject-days), since more data holds more clusters by chance."""
    names: str | None = None
    """A file of known places: CSV or xlsx with `lat` and `lon`, or a layer of points or polygons. It names the pois,
    and they are scored against it. Without one, ports are named from a list that is installed with tripmill."""
    name_column: str = "name"
    """The column of `names` that holds the name."""
    name_radius_m: float = Field(default=150, gt=0, le=200_000)
    """How far a known place may lie from the centre of the poi that it names or matches."""
    zones: str | None = None
    """A layer of polygons. With it, flows run between these zones instead of between pois."""
    zone_column: str = "name"
    """The column of `zones` that holds the name."""
    period_starts_h: tuple[Annotated[int, Field(ge=0, le=23)], ...] = Field(default=(0, 7, 10, 16, 19), min_length=1)
    """The local hours at which the periods of `flows` begin."""
    anchors: bool = True
    """Whether to infer each subject's home and work."""
    anchor_days: int = Field(default=2, ge=1)
    """The fewest nights that show a home, and the fewest weekdays or night shifts that show a workplace."""
    voyages: bool = False
    """Whether the pois are ports and anchorages, with calls and voyages, which `flows` then counts."""

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {
        "fleet": {
            "evidence": "fares",
            "cell_m": 70,
            "strictness": 1.0,
            "name_radius_m": 300,
            "anchors": False,
        },
        "ships": {
            "evidence": "still_fixes",
            "cell_m": 1000,
            "template_cells": 7,
            "strictness": 0.75,
            "name_radius_m": 5000,
            "period_starts_h": (0,),
            "anchors": False,
            "voyages": True,
        },
    }
    published: ClassVar[dict[str, Any]] = {
        "evidence": "slow_fixes",
        "cell_m": 11_119.5,  # the paper's 0.1 degrees
        "even_cells": False,
        "template_cells": 9,
        "regions": "connected",
        "min_cell_weight": 27,
        "strictness": 0,
    }

    @field_validator("template_cells")
    @classmethod
    def _has_a_middle(cls, width: int) -> int:
        if width % 2 == 0:
            raise ValueError("must be odd, so that the square has a middle cell")
        return width

    @property
    def width_m(self) -> float:
        """The width of the dilating square, which is also that of the smallest poi."""
        return self.cell_m * self.template_cells

    @property
    def reads_fixes(self) -> bool:
        """Whether the evidence comes from the speeds of fixes."""
        return self.evidence in ("still_fixes", "slow_fixes")
