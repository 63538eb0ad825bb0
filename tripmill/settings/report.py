"""Settings: What the report shows."""

from tripmill.settings.group import Group


class ReportSettings(Group):
    """What the report shows."""
