"""Checking the arguments of the library's public functions, so that a slip gets a plain message."""

from collections.abc import Sequence
from numbers import Integral

import pandas as pd

from tripmill.errors import InputError, UsageError
from tripmill.settings import Settings


def checked_settings(settings: object) -> Settings:
    """The settings that were given, or those of the `people` profile if none were."""
    if settings is None:
        return Settings()
    if not isinstance(settings, Settings):
        example = 'tripmill.Settings(profile="fleet")'
        raise UsageError(f"`settings` must be made by a call such as {example}, but it is a {type(settings).__name__}")
    return settings


def checked_frame(frame: object, name: str, columns: Sequence[str]) -> pd.DataFrame:
    """The argument called `name`, which must be a frame that has all of `columns`."""
    needed = ", ".join(columns)
    if not isinstance(frame, pd.DataFrame):
        kind = type(frame).__name__
        raise InputError(f"`{name}` must be a pandas frame with the columns {needed}, but it is a {kind}")
    missing = [column for column in columns if column not in frame]
    if missing:
        raise InputError(f"`{name}` has no column {', '.join(missing)}; it needs {needed}")
    return frame


def checked_threads(threads: object) -> int | None:
    """The number of threads that was asked for. None stands for all cores."""
    if threads is None:
        return None
    if not isinstance(threads, Integral) or int(threads) < 1:
        raise UsageError(f"`threads` must be a whole number from 1, or None for all cores, but it is {threads!r}")
    return int(threads)
