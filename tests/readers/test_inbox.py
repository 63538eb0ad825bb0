import gzip
import io
import os
import time
import zipfile
import zlib

import pandas as pd
import pytest

from tests.readers.samples import PLAIN, READ, ROWS, seen, timed, zipped
from tripmill.errors import InputError, TripmillError
from tripmill.readers import limits, preview, read_diary, read_fixes
from tripmill.readers.inbox import Inbox
from tripmill.readers.sources import open_zip_member
from tripmill.settings import Settings

CLUTTER = [".DS_Store", ".git/config", "__MACOSX/._a.csv", "README.txt", "~$a.xlsx", "a.csv.part", "map.osm.pbf"]


def test_clutter_is_passed_over_in_folders_and_archives(folder):
    files = dict.fromkeys(CLUTTER, "junk") | {"deep/license-ABC.csv": PLAIN}
    for name, content in (files | {"all.zip": zipped(files)}).items():
        folder.put(name, content)
    assert seen(folder.fixes()) == READ * 2


def test_a_file_that_several_paths_lead_to_is_read_once(folder):
    file = folder.put("odd [1]/a.csv", PLAIN)
    (folder.path / "odd [1]/loop").symlink_to(folder.path)
    assert seen(read_fixes([file, folder.path, f"{folder.path}/*/*.csv"])) == READ


def test_a_missing_path_is_named(folder):
    with pytest.raises(InputError, match=r"no file or folder at .*\*\.gpx"):
        read_fixes(folder.path / "*.gpx")


@pytest.mark.parametrize("read", [read_fixes, read_diary])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"paths": None}, "`paths` must be a path.*NoneType"),
        ({"paths": pd.DataFrame({"lat": [1]})}, "`paths` must be a path.*DataFrame"),
        ({"paths": io.StringIO(PLAIN)}, "`paths` must be a path.*StringIO"),
        ({"paths": b"gps.csv"}, "`paths` must be a path.*bytes"),
        ({"paths": [["gps.csv"]]}, "it holds a list"),
        ({"paths": PLAIN}, "lines of text"),
        ({"paths": ""}, "a path is empty"),
        ({"paths": []}, "the list is empty"),
        ({"paths": "gps.csv", "settings": {"timezone": "UTC"}}, "`settings` must be"),
        ({"paths": "gps.csv", "threads": 0}, "`threads` must be"),
    ],
)
def test_a_wrong_argument_is_named(read, arguments, message):
    with pytest.raises(TripmillError, match=message):
        read(**arguments)


def found(project, *paths):
    return Inbox(project, project).find(paths)


def test_a_project_and_its_outside_data_can_move_together_without_changing_a_name(folder):
    folder.put("old/data/a.csv", PLAIN)
    folder.put("old/data/b.zip", zipped({"c.csv": PLAIN}))
    folder.put("old/project/gps/d.csv", PLAIN)
    names = ["../data/a.csv", "../data/b.zip/c.csv", "gps/d.csv"]
    assert [source.name for source in found(folder.path / "old/project", "../data", "../project/gps")] == names
    moved = (folder.path / "old").rename(folder.path / "new")
    assert [source.name for source in found(moved / "project", "../data/*", moved / "project/gps")] == names


def test_an_outside_file_keeps_its_absolute_name_and_is_found_once(folder):
    file = folder.put("data/a.csv", PLAIN)
    folder.put("project/tripmill.toml", "")
    assert [source.name for source in found(folder.path / "project", "../data", str(file))] == [str(file)]


def test_the_folder_above_names_a_subject_by_its_own_name(folder, monkeypatch):
    folder.put("ann/track.csv", "time,lat,lon\n1706695200,1,2\n")
    monkeypatch.chdir(folder.put("ann/notebooks/notes.md", "").parent)
    fixes = read_fixes("../track.csv", Settings(input={"subject_from": "folder"}))
    assert fixes[["file", "subject"]].to_numpy().tolist() == [["../track.csv", "ann"]]


def test_an_edit_that_keeps_the_size_and_the_time_of_modification_changes_the_stamp(folder):
    file = folder.put("a.csv", PLAIN)
    status = file.stat()
    (before,) = found(folder.path, "a.csv")
    while file.stat().st_ctime_ns == status.st_ctime_ns:  # a file system's clock ticks coarsely
        time.sleep(0.01)
        file.write_text(PLAIN.replace("007", "008"))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    (after,) = found(folder.path, "a.csv")
    assert after.stamp != before.stamp


def test_zip_members_are_inflated_without_zlib(monkeypatch):
    """This fails if zipfile stops using the private attribute that `open_zip_member` replaces."""
    monkeypatch.setattr(zlib, "decompressobj", lambda *_: object())
    with zipfile.ZipFile(io.BytesIO(zipped({"a.csv": PLAIN * 1000}))) as archive:
        assert open_zip_member(archive, "a.csv").read().decode() == PLAIN * 1000
        with pytest.raises(AttributeError):
            archive.read("a.csv")


def test_archives_nest_up_to_the_limit(folder):
    content = zipped({"../../a.csv.gz": gzip.compress(PLAIN.encode())})
    for _ in range(limits.ARCHIVE_DEPTH - 1):
        content = zipped({"inner.zip": content})
    assert seen(folder.fixes(content, "outer.zip")) == READ
    with pytest.raises(InputError, match="nested more than 3 deep"):
        folder.fixes(zipped({"inner.zip": content}), "outer.zip")


@pytest.mark.parametrize("name", ["a.zip", "a.csv.gz", "a.xlsx"])
def test_an_archive_that_expands_past_the_limit_is_refused(folder, monkeypatch, name):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    text = PLAIN + "\n" * 1_000_000
    with pytest.raises(InputError, match="more than 200 times"):
        folder.fixes(gzip.compress(text.encode()) if name.endswith("gz") else zipped({"a.csv": text}), name)


def test_the_preview_shows_rows_and_says_what_is_missing(folder):
    folder.put("gps/a.csv", "time,lat,lon,heading\n2024-01-31T10:00:00Z,48.2,16.4,7\n")
    folder.put("gps/b.txt", "".join(ROWS))
    folder.put("diary.csv", "start,end,mode\n2024-01-31T10:00Z,2024-01-31T11:00Z,camel\n")
    shown = preview(Settings(input={"gps": ["gps"], "diary": ["diary.csv"]}), folder.path).text
    for part in (
        "3 files",
        "2024-01-31 10:00:00+00:00",
        "Not read: heading",
        "b.txt cannot",
        "input.columns",
        "words: camel",
    ):
        assert part in shown


def test_no_record_is_handed_out_of_a_file_that_fails_near_its_end(folder, small_chunks):
    folder.put("cut.csv.gz", gzip.compress(timed(*range(1706695200, 1706697200)).encode())[:-20])
    folder.put("good.csv", PLAIN)
    assert seen(folder.ingested()) == READ
