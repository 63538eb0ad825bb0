"""A refusal says what the file seems to be, and its advice works."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from tests.readers.samples import HEADER, PLAIN, READ, ROWS, seen, timed
from tripmill.errors import InputError
from tripmill.flows.init import initialise
from tripmill.project import Project
from tripmill.readers import read_fixes


def two_people(header="badge", apart=0.05):
    rows = [f"{'PQ'[row % 2]},{1706695200 + 30 * row},{48 + apart * (row % 2) + row / 1e4},11\n" for row in range(12)]
    return f"{header},time,lat,lon\n" + "".join(sorted(rows))


POLYLINE = 'time,geometry\n2024-01-31T10:00:00Z,"LINESTRING (-16.4 48.2, -16.45 48.25)"\n'
ADVICE = {
    "no zone": (timed("2024-01-31 10:00"), {"timezone": "UTC"}),
    "AIS with no zone": ("2024-01-31 10:00:00 !AIVDM,1,1,,A,13@ndiwP000kOqPOhN800001P000,0*15", {"timezone": "UTC"}),
    "date order": (timed("03/04/2024 10:00Z"), {"date_order": "day_first"}),
    "two-digit year": (timed("31/01/24 10:00Z"), {"date_order": "day_first"}),
    "no header": ("".join(ROWS), {"columns": ["subject", "time", "lat", "lon"]}),
    "other headers": (PLAIN.replace("time", "Zeit"), {"names": {"time": "Zeit"}}),
    "other keys": (json.dumps([{"Zeit": 1706695200, "lat": 48, "lon": 11}]), {"names": {"time": "Zeit"}}),
    "another time": ("time,at,lat,lon\n7,1706695200,48,11\n", {"names": {"time": "at"}}),
    "a pair": ('time,Ort\n1706695200,"48.2, 11.4"\n', {"names": {"lat_lon": "Ort"}}),
    "a pair of unknown order": ('time,position\n1706695200,"48.2, 11.4"\n', {"names": {"lat_lon": "position"}}),
    "rivals": ("time,lat (a),lat (b),lon\n1706695200,1,2,3\n", {"names": {"lat": "lat (a)"}}),
    "no subjects": (HEADER + ",1706695200,48,11\n", {"names": {"subject": "-"}}),
    "ids": (
        "id,time,lat,lon\n" + "".join(f"x{row},{1706695200 + row},1,2\n" for row in range(60)),
        {"names": {"subject": "-"}},
    ),
    "two people": (two_people(), {"names": {"subject": "badge"}}),
    "one after all": (two_people(), {"names": {"subject": "-"}}),
    "metres": ("time,x,y\n1706695200,500000,5300000\n", {"crs": "EPSG:32632"}),
    "WKT in metres": ("time,wkt\n1706695200,POINT (500000 5300000)\n", {"crs": "EPSG:32632"}),
    "polyline": (POLYLINE, {"polyline_interval_s": 5}),
    "Chinese": (PLAIN.replace(HEADER, "车牌号,定位时间,纬度,经度\n").encode("gb18030"), {"encoding": "gb18030"}),
    "accents": (PLAIN.replace("007", "Zoë").encode("cp1252"), {"encoding": "cp1252"}),
    "wide NMEA": ("$GPRMC,100000,A,4812.000,N,01624.000,W,0,0,310124,,\n".encode("utf-16"), {"encoding": "utf-16"}),
}


@pytest.mark.parametrize("case", ADVICE)
def test_a_file_loads_once_the_setting_that_its_refusal_names_is_given(folder, case):
    content, settings = ADVICE[case]
    (setting,) = settings
    with pytest.raises(InputError, match=rf"input\.{setting}.*\(the file seems to be") as refusal:
        folder.fixes(content)
    assert "--" not in str(refusal.value).partition("gps.csv")[2]  # `tripmill run` has no such options
    fixes = folder.fixes(content, **settings)
    assert len(fixes) == len(seen(fixes)) > 0


def test_a_diary_among_the_tracks_loads_as_a_diary(folder):
    diary = "start,end\n2024-01-31T10:00Z,2024-01-31T11:00Z\n"
    with pytest.raises(InputError, match=r"input\.diary"):
        folder.fixes(diary)
    assert len(folder.diary(diary)) == 1


def test_whole_numbers_load_once_their_headers_have_the_unit(folder):
    rows = "\n1706695200,482000000,-164000000\n"
    with pytest.raises(InputError, match=re.escape("lat (E7)")):
        folder.fixes("time,lat,lon" + rows)
    assert seen(folder.fixes("time,lat (E7),lon (E7)" + rows, "007.csv")) == READ[:1]


LINE = "<Placemark><LineString><coordinates>11,48 12,49</coordinates></LineString></Placemark>"
NO_SETTING_HELPS = {
    "route.gpx": ('<gpx><rte><rtept lat="48" lon="11"/></rte></gpx>', "no time; export the recorded track.*GPX"),
    "route.kml": (f"<kml>{LINE}</kml>", "none of its points has a time.*KML"),
    "feed.nmea": ("!AIVDM,1,1,,A,13@ndiwP000kOqPOhN800001P000,0*15", "log each sentence with its time.*AIS"),
    "noise.csv": (np.random.default_rng(1).bytes(500), "binary data"),
    "error.csv": ("<!DOCTYPE html>\n<html><body>403, time, lat, lon</body></html>", "web page.*download"),
    "error.gpx": ("<html><body>Sign in</body></html>", "web page.*download"),
    "other.xml": ('<?xml version="1.0"?><osm/>', "XML of a kind that is not known; export"),
    "scan.csv": ("%PDF-1.7", "a document"),
    "cut.fit": (b"\x0c\x20\x54\x08\xff\x00\x00\x00.FIT\x40", "cut short.*FIT"),
    "two.json": (json.dumps({name: [{"time": 1706695200, "lat": 48, "lon": 11}] for name in "ab"}), "several lists"),
    "battery.json": ('[{"metadata": {"key": "background/battery"}, "data": {"ts": 1}}]', "no positions"),
}


@pytest.mark.parametrize("name", NO_SETTING_HELPS)
def test_a_file_that_no_setting_would_help_is_told_what_it_is(folder, name):
    content, message = NO_SETTING_HELPS[name]
    with pytest.raises(InputError, match=message) as refusal:
        folder.fixes(content, name)
    assert "input." not in str(refusal.value)


def test_a_list_of_locations_in_an_unknown_layout_never_yields_nothing_in_silence(folder):
    with pytest.raises(InputError, match="JSON of a kind that is not known"):
        folder.fixes('{"locations": [{"breite": 48.2, "laenge": 11.4, "zeit": 1706695200}]}')


def test_several_tracks_under_an_unknown_id_are_refused_by_its_name(folder, small_chunks):
    for apart in (0.05, 0.02):
        with pytest.raises(InputError, match=r'2 tracks .* \{ subject = "badge" \}'):
            folder.fixes(two_people(apart=apart))
    table = pd.read_csv(folder.path / "gps.csv").assign(battery=range(12))
    with pytest.raises(InputError, match='subject = "badge"'):
        folder.fixes(table.to_parquet(), "gps.parquet")
    with pytest.raises(InputError, match="jumps back and forth"):
        folder.fixes(table.drop(columns="badge").to_csv(index=False))
    assert set(folder.fixes(two_people("uuid")).subject) == {"P", "Q"}


@pytest.mark.parametrize("seed", range(3))
def test_one_track_with_wild_fixes_or_a_flight_is_not_taken_for_several(folder, seed):
    random = np.random.default_rng(seed)
    is_wild = random.random(300) < 0.05
    metres_per_step = np.where(np.arange(300) < 200, 10, 2500)
    track = pd.DataFrame(
        {
            "time": 1706695200 + 10 * np.arange(300),
            "lat": 48 + metres_per_step.cumsum() / 111e3 + 0.03 * is_wild,
            "lon": 11,
            "provider": np.where(is_wild, "network", "gps"),
            "battery": 100 - np.arange(300) // 20,
            "light": random.integers(3, size=300),
            "uuid": [f"{number:x}" for number in random.integers(2**60, size=300)],
        }
    )
    assert set(folder.fixes(track.to_csv(index=False)).subject) == {"gps"}


def test_init_fails_if_it_can_read_nothing_and_leaves_the_settings_to_be_mended(folder):
    track = folder.put("inbox/a.csv", timed("2024-01-31 10:00"))
    with pytest.raises(InputError, match=r"(?s)a\.csv cannot be read.*input\.timezone.*tripmill\.toml"):
        initialise(folder.path / "p", profile="people", gps=[str(track.parent)])
    project = Project(folder.path / "p")
    project.settings_file.write_text(project.settings_file.read_text().replace("# timezone", "timezone"))
    assert len(seen(read_fixes(track, project.settings()))) == 1

    folder.put("inbox/b.csv", PLAIN)
    assert "a.csv cannot be read" in initialise(folder.path / "q", profile="people", gps=[str(track.parent)])
