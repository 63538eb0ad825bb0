"""Settings: What counts as a trip."""

from tripmill.settings.group import Group


class TripSettings(Group):
    """What counts as a trip."""
