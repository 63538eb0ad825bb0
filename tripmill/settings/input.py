"""Settings: Where the files are, and how to read them."""

from tripmill.settings.group import Group


class InputSettings(Group):
    """Where the files are, and how to read them."""

    gps: tuple[str, ...] = ()
    """Files, folders, globs or zip archives of positions. A relative path starts at the project."""
    diary: tuple[str, ...] = ()
    """Files, folders, globs or zip archives of travel diaries."""
    timezone: str | None = None
    """The zone of times that carry none, such as `Asia/Shanghai`."""
    columns: tuple[str, ...] = ()
    """The columns of a file with no header; `-` skips one."""
