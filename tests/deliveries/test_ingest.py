"""The ingest stage from night to night, without the rest of the flow."""

import gzip
import os
from datetime import UTC, datetime
from zipfile import ZipFile

import pandas as pd
import pytest

from tests.readers.conftest import folder, small_chunks  # noqa: F401
from tests.readers.samples import HEADER, PLAIN, ROWS, timed, zipped
from tripmill.forgetting import digest_of
from tripmill.project import Project
from tripmill.settings import Settings
from tripmill.tasks.ingest import ingest
from tripmill.tasks.run import Request, Run
from tripmill.tasks.work import opened_for
from tripmill.warehouse import Writer
from tripmill.warehouse.publishing import Draft


class Nights:
    def __init__(self, files, draft):
        self.put = files.put
        self.project = Project(files.path)
        self.warehouse = Writer(draft.connection, 0)
        self.last_settings = None

    def run(self, start=None, **settings):
        """Ingest once. Says whether any record came or went."""
        self.warehouse = Writer(self.warehouse.connection, self.warehouse.run_id + 1)
        is_stale = bool(start) or settings != self.last_settings  # as `perform` would find
        self.last_settings = settings
        settings = Settings(input={"gps": ["."]} | settings)
        run = Run(self.project, self.warehouse.run_id, datetime.now(UTC), settings, Request(start=start))
        with opened_for(ingest, run, rebuild=is_stale, lineage="") as work:
            ingest.body(work)
        return self.warehouse.changed("raw_fixes", "raw_diary")

    def __getitem__(self, table):
        return self.warehouse.read(table)

    def deliveries(self):
        return sorted(self["files"][["file", "revision", "records"]].itertuples(index=False, name=None))


@pytest.fixture
def nights(folder):  # noqa: F811
    Project(folder.path).scratch.mkdir()
    with Draft(Project(folder.path)) as draft:
        yield Nights(folder, draft)


def test_a_night_with_nothing_new_changes_nothing(nights):
    touched, gone = nights.put("a.csv", PLAIN), nights.put("b.csv", PLAIN)
    nights.put("bad.csv", "nonsense")
    nights.put("c.zip", zipped({"c.csv": PLAIN}))
    assert nights.run()
    os.utime(touched, (0, 0))
    gone.unlink()
    nights.put("reports/run-1.json", "{}")
    assert not nights.run()
    assert len(nights["raw_fixes"]) == 6


def test_each_change_is_a_new_delivery_even_back_to_earlier_content(nights):
    for text in (HEADER + ROWS[0], PLAIN, HEADER + ROWS[0]):
        nights.put("a.csv", text)
        nights.run()
    assert nights.deliveries() == [("a.csv", 1, 1), ("a.csv", 2, 2), ("a.csv", 3, 1)]
    assert sorted(nights["raw_fixes"].delivery_id.value_counts()) == [1, 1, 2]


def test_only_the_changed_members_of_an_archive_are_read(nights):
    for members in ({"a": PLAIN}, {"a": PLAIN, "b": PLAIN}):
        nights.put("all.zip", zipped(members))
        nights.run()
    assert nights.deliveries() == [("all.zip/a", 1, 2), ("all.zip/b", 1, 2)]


def test_an_archive_that_stands_as_it_was_is_not_opened(nights, monkeypatch):
    nights.put("old.zip", zipped({"a": PLAIN}))
    nights.run()
    nights.put("new.zip", zipped({"a": timed(1706695200)}))
    opened, open_zip = [], ZipFile.__init__
    monkeypatch.setattr(ZipFile, "__init__", lambda self, file: opened.append(str(file)) or open_zip(self, file))
    assert nights.run()
    assert any("new.zip" in file for file in opened) and not any("old.zip" in file for file in opened)
    assert nights["files"].set_index("file").is_present.to_dict() == {"new.zip/a": True, "old.zip/a": True}


def test_other_settings_give_another_reading_of_the_files_that_are_still_there(nights):
    nights.put("a.csv", timed("2024-01-31 10:00"))
    gone = nights.put("b.csv", timed("2024-01-31 10:00", "2024-01-31 10:01"))
    nights.run(timezone="UTC")
    assert not nights.run(start="ingest", timezone="UTC")
    assert not nights.run(timezone="Etc/UTC")
    gone.unlink()
    nights.run(timezone="Asia/Shanghai")
    chosen = nights["raw_fixes"].merge(nights["files"].query("is_chosen").delivery_id)
    assert chosen.set_index("file").time.dt.hour.to_dict() == {"a.csv": 2, "b.csv": 10}
    assert not nights.run(timezone="UTC")
    assert nights.deliveries() == [("a.csv", 1, 1), ("a.csv", 1, 1), ("b.csv", 1, 2)]


def test_a_bad_file_stops_no_other_and_is_tried_again_when_the_settings_change(nights):
    nights.put("local.csv", timed("2024-01-31 10:00"))
    nights.put("zoned.csv", PLAIN)
    nights.run()
    assert "input.timezone" in nights["files"].set_index("file").problem["local.csv"]
    assert set(nights["raw_fixes"].file) == {"zoned.csv"}
    nights.run(timezone="UTC")
    assert nights.deliveries() == [("local.csv", 1, 1), ("zoned.csv", 1, 2)]


def test_a_bad_file_is_no_longer_named_once_it_is_mended_or_removed(nights):
    nights.put("a.csv", "nonsense")
    removed = nights.put("b.zip", "nonsense")
    nights.run()
    assert nights["files"].problem.count() == 2
    nights.put("a.csv", PLAIN)
    removed.unlink()
    nights.run()
    assert nights.deliveries() == [("a.csv", 2, 2)]


def test_renaming_one_of_two_namesake_exports_frees_both(nights):
    export = '{"locations": [{"latitudeE7": 1, "longitudeE7": 1, "timestampMs": "1706695200000"}]}'
    first, _ = (nights.put(f"{name}/Records.json", export) for name in ("ann", "bob"))
    nights.run()
    assert nights["raw_fixes"].empty
    first.rename(first.with_name("ann.json"))
    nights.run()
    assert set(nights["raw_fixes"].subject) == {"ann", "Records"}


@pytest.mark.parametrize("start", [None, "ingest"])
def test_a_file_that_fails_near_its_end_leaves_no_rows(nights, small_chunks, start):  # noqa: F811
    nights.put("cut.csv.gz", gzip.compress(timed(*range(1706695200, 1706695700)).encode())[:-20])
    nights.run()
    nights.run(start=start)
    assert (nights.deliveries(), len(nights["raw_fixes"])) == ([("cut.csv.gz", 1, 0)], 0)


def test_a_forgotten_subject_is_neither_stored_nor_named(nights):
    nights.run()
    nights.warehouse.append("forgotten", pd.DataFrame({"digest": [digest_of("007")]}))
    nights.put("taxi-007.csv", PLAIN + "a cut line")
    nights.put("007.gpx", "<gpx")
    nights.put("both.csv", PLAIN + ROWS[0].replace("007", "008"))
    nights.put("diary.csv", "subject,start,end,mode\n007,1706695200,1706695300,bus\n")
    nights.run()
    assert nights.deliveries() == [("both.csv", 1, 1)]
    stored = nights.warehouse.connection.execute("SELECT file, subject FROM history.raw_fixes").fetchall()
    assert stored == [("both.csv", "008")]
    assert nights["raw_diary"].empty
    assert not nights.run()


def test_a_new_path_is_read_without_reading_the_others_again(project):
    project.put("gps/a.csv", PLAIN)
    project.put("b.csv", PLAIN.replace("007", "008"))
    project.run()
    project.run('input.gps=["gps", "b.csv"]')
    assert (project.outcomes()["ingest"], project.metrics()["ingest.rows"]) == ("updated", 2)
    assert set(project.table("fixes").subject) == {"007", "008"}
