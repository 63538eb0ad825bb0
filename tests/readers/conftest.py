import tempfile
from pathlib import Path

import pytest

from tripmill.readers import batches, delimited, read_diary, read_fixes, spools
from tripmill.readers.formats import Formats
from tripmill.readers.frames import as_frame
from tripmill.readers.inbox import Inbox
from tripmill.readers.reading import Reading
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
        reading, _ = self._read_as_the_pipeline_does(InputSettings(**settings))
        return {source.name: outcome for source, outcome in zip(reading.sources, reading.outcomes, strict=True)}

    def ingested(self, **settings):
        """The fixes that the pipeline would be handed."""
        _, tables = self._read_as_the_pipeline_does(InputSettings(**settings))
        return as_frame(tables, "gps")

    def _read_as_the_pipeline_does(self, settings):
        with tempfile.TemporaryDirectory() as scratch:
            sources = Inbox(self.path, Path(scratch)).find(["."])
            reading = Reading(sources, Formats(settings, Path(scratch), lambda: sources), settings)
            return reading, [table for _, table in reading.records()]

    def diary(self, content=None, name="diary.csv", **settings):
        path = self.path if content is None else self.put(name, content)
        return read_diary(path, Settings(input={"timezone": "UTC"} | settings))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def small_chunks(monkeypatch):
    """Makes a file of some dozen lines as hard to read as a huge one."""
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 400)
    monkeypatch.setattr(batches, "BATCH_BYTES", 360)
    monkeypatch.setattr(spools, "MEMORY_BYTES", 2000)
