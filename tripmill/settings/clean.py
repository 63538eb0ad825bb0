"""Settings: Which records become fixes."""

from tripmill.settings.group import Group


class CleanSettings(Group):
    """Which records become fixes."""
