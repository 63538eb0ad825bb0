import tempfile
from pathlib import Path

import pytest

from tripmill.readers import delimited, read_diary, read_fixes, reading
from tripmill.readers.formats import Formats
from tripmill.readers.inbox import Inbox
from tripmill.settings import Settings
from tripmill.settings.input import InputSettings


class Folder:
    """Write files, then read the whole folder under some input settings."""

    def __init__(self, path):
        self.path = path

    def put(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def fixes(self, content=None, name="gps.csv", **settings):
        path = self.path if content is None else self.put(name, content)
        return read_fixes(path, Settings(input=settings))

    def outcomes(self, **settings):
        """What came of each file in the folder, by its name."""
        settings = InputSettings(**settings)
        with tempfile.TemporaryDirectory() as scratch:
            sources = Inbox(self.path, Path(scratch)).find(["."])
            pass_ = reading.Reading(sources, Formats(settings, Path(scratch), sources), settings)
            list(pass_.records())
        return {source.name: outcome for source, outcome in zip(sources, pass_.outcomes, strict=True)}

    def diary(self, content=None, name="diary.csv", **settings):
        path = self.path if content is None else self.put(name, content)
        return read_diary(path, Settings(input={"timezone": "UTC"} | settings))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes a file of some dozen lines as hard to read as a huge one."""
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 400)
    monkeypatch.setattr(reading, "BLOCK_CHARACTERS", 400)
