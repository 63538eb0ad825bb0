"""Errors that are the user's to mend. The command line prints them without a traceback."""


class TripmillError(Exception):
    """Something went wrong, and the message says what to change."""


class InputError(TripmillError, ValueError):
    """A file or frame cannot be read as it stands."""


class UsageError(TripmillError, ValueError):
    """A command or setting is wrong."""
