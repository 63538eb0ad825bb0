"""Settings: How legs are cut and named."""

from tripmill.settings.group import Group


class ModeSettings(Group):
    """How legs are cut and named."""
