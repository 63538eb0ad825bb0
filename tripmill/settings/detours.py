"""Settings: What counts as a detour."""

from tripmill.settings.group import Group


class DetourSettings(Group):
    """What counts as a detour."""
