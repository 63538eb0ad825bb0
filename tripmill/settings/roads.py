"""Settings: The road map."""

from tripmill.settings.group import Group


class RoadSettings(Group):
    """The road map."""

    path: str | None = None
    """An OSM, GraphML or line-layer file of roads."""
