"""Errors that are the user's to mend. The command line prints them without a traceback."""


class TripmillError(Exception):
    """Something went wrong, and the message says what to change."""


class InputError(TripmillError, ValueError):
    """A file or frame cannot be read as it stands."""


class UsageError(TripmillError, ValueError):
    """A command or setting is wrong."""


class MissingFile(TripmillError):
    """A setting names a file that does not exist."""

    def __init__(self, setting: str, path: str) -> None:
        super().__init__(f"{setting} names {path}, but there is no such file")
        self.setting = setting
