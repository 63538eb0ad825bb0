"""Settings: What counts as a stop."""

from tripmill.settings.group import Group


class StopSettings(Group):
    """What counts as a stop."""
