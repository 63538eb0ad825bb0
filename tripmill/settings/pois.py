"""Settings: What counts as a point of interest."""

from tripmill.settings.group import Group


class PoiSettings(Group):
    """What counts as a point of interest."""
