"""Settings: How road costs are learned."""

from tripmill.settings.group import Group


class CostSettings(Group):
    """How road costs are learned."""
