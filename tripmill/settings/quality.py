"""Settings: The gate and the warnings."""

from tripmill.settings.group import Group


class QualitySettings(Group):
    """The gate and the warnings."""
