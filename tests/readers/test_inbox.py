import gzip

import pytest

from tests.readers.samples import PLAIN, READ, ROWS, seen, zipped
from tripmill.errors import InputError
from tripmill.readers import limits, preview, read_fixes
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
    shown = preview(Settings(input={"gps": ["gps"], "diary": ["diary.csv"]}), folder.path)
    for part in (
        "3 files",
        "2024-01-31 10:00:00+00:00",
        "Not read: heading",
        "b.txt cannot",
        "--columns",
        "words: camel",
    ):
        assert part in shown
