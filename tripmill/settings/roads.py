"""Settings: The road map."""

from typing import Self

from pydantic import model_validator

from tripmill.settings.group import Group


class RoadSettings(Group):
    """The road map."""

    path: str | None = None
    """An OSM, GraphML or line-layer file of roads."""
    place: str | None = None
    """A place, such as `Piedmont, California`, whose roads to download from OpenStreetMap's servers and cache."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.path and self.place:
            raise ValueError("give roads.path or roads.place, not both")
        return self
