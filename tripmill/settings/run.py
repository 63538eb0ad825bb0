"""Settings: How and when the pipeline runs."""

from tripmill.settings.group import Group


class RunSettings(Group):
    """How and when the pipeline runs."""
