"""Settings: The rules behind the survey's tables."""

from tripmill.settings.group import Group


class SurveySettings(Group):
    """The rules behind the survey's tables."""
