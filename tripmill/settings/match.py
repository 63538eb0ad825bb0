"""Settings: How trips are matched to roads."""

from tripmill.settings.group import Group


class MatchSettings(Group):
    """How trips are matched to roads."""
