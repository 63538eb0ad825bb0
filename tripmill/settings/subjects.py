"""Settings: What is known of each subject."""

from tripmill.settings.group import Group


class SubjectSettings(Group):
    """What is known of each subject."""

    path: str | None = None
    """A person file, or a register of vehicles or ships, with a column `subject`. Its other columns join `subjects`."""
