import io
import json
import zipfile
from datetime import datetime

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from pyproj import Transformer

from tests.readers.samples import PLAIN, READ, problems, seen, sentences, utc, workbook, zipped
from tripmill.errors import InputError
from tripmill.readers import workbooks
from tripmill.readers.datums import to_bd09, to_gcj02

FRAME = pd.DataFrame(READ, columns=["subject", "time", "lat", "lon"]).astype({"time": "datetime64[ns, UTC]"})
POINTS = gpd.GeoDataFrame(FRAME[["subject", "time"]], geometry=gpd.points_from_xy(FRAME.lon, FRAME.lat), crs=4326)
GPX = """<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">
<metadata><time>2030-01-01T00:00:00Z</time></metadata><wpt lat="1" lon="1"><time>2030-01-01T00:00:00Z</time></wpt>
<trk><trkseg><trkpt lat="48.2" lon="-16.4"><time>2024-01-31T10:00:00</time><sat>7</sat><hdop>1.5</hdop></trkpt>
<trkpt lat="1" lon="1"/></trkseg><trkseg>
<trkpt lat="48.25" lon="-16.45"><time>2024-01-31T11:00:05+01:00</time></trkpt></trkseg></trk></gpx>"""


def test_gpx_gives_its_track_points_in_utc(folder):
    fixes = folder.fixes(GPX, "007.gpx", timezone="Asia/Tokyo", crs="GCJ-02")
    assert (seen(fixes), problems(fixes)) == (READ, {2: "no_time"})
    assert (fixes.hdop[0], fixes.satellites[0]) == (1.5, 7)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.gpx", GPX[:-30], "not well-formed"),
        ("deep.gpx", "<gpx>" + "<a>" * 500, "nested more than"),
        ("deep.json", '{"locations": ' + "[" * 500, "nested more than"),
        ("cut.json", '{"locations": [{"timestamp": ', "not valid JSON"),
        ("other.json", '{"a": 1}', "JSON of a kind that is not known"),
        ("link.geojson", '{"type": "FeatureCollection", "crs": {"type": "link"}, "features": []}', "is a link"),
        ("cut.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("tracks.7z", b"7z\xbc\xaf\x27\x1c", "unpack it"),
        ("noise.csv", np.random.default_rng(0).bytes(3000), "binary data"),
        ("empty.csv", "", "it is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_an_unreadable_file_is_named_with_its_cause(folder, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        folder.fixes(content, name)


def test_nmea_carries_the_date_across_midnight_in_both_directions(folder):
    log = "A logger's greeting\n" + sentences(
        "GPGGA,235959.5,4812.000,S,01624.000,W,1,07,1.5,9,M,0,M,,",
        "GPGSA,A,3,28,,,,,,,,,,,,4.9,1.6,4.5",
        "GNRMC,000001,A,4815.000,N,01627.000,E,19.4384,0,010224,,",
        "GPGGA,000001,4815.000,N,01627.000,E,1,08,2.5,9,M,0,M,,",
        "GPGLL,4815.000,N,01627.000,E,235959,V",
        "GPRMC,000002,V,,,,,,,060180,,",
    )
    fixes = folder.fixes(log + "$GPGLL,4815.000,N,01627.000,E,000003,A*00\n", "log", timezone="Asia/Tokyo")
    after_midnight = ("log", "2024-02-01 00:00:01", 48.25, 16.45)
    assert seen(fixes) == [("log", "2024-01-31 23:59:59.500000", -48.2, -16.4), after_midnight, after_midnight]
    assert problems(fixes) == {6: "no_fix", 8: "bad_checksum"}
    assert fixes.loc[1:2, ["hdop", "speed_mps"]].round(3).to_numpy().tolist() == [[2.5, 10]] * 2


@pytest.mark.parametrize(
    ("body", "measured"),
    [
        ("GPGGA,120000,4812.000,N,01624.000,E,6,00,,9,M,0,M,,", True),
        ("GPGGA,120000,4812.000,N,01624.000,E,7,00,,9,M,0,M,,", False),
        ("GPGGA,120000,4812.000,N,01624.000,E,8,00,,9,M,0,M,,", False),
        ("GPRMC,120000,A,4812.000,N,01624.000,E,0,0,310124,,,N", False),
        ("GPRMC,120000,A,4812.000,N,01624.000,E,0,0,310124,,,D", True),
        ("GPGLL,4812.000,N,01624.000,E,120000,A,S", False),
        ("GNGNS,120000,4812.000,N,01624.000,E,NA,07,1.5,9,0,,", True),
        ("GNGNS,120000,4812.000,N,01624.000,E,MN,07,1.5,9,0,,", False),
    ],
)
def test_nmea_keeps_only_positions_that_the_receiver_measured(folder, body, measured):
    fixes = folder.fixes(sentences("GPRMC,115959,A,4812.000,N,01624.000,E,0,0,310124,,", body))
    assert problems(fixes) == ({} if measured else {2: "no_fix"})


def test_nmea_logged_once_a_day_keeps_its_days_apart(folder):
    log = sentences(*(f"GPRMC,120000,A,4812.000,N,01624.000,E,0,0,{day}0124,," for day in (30, 31)))
    assert utc(folder.fixes(log).time) == ["2024-01-30 12:00:00", "2024-01-31 12:00:00"]


@pytest.mark.parametrize("cut", ["$GPRMC,120001,A,4812.000,N,01624.000,E,0,0,31012", "$GPZDA,120001,31,01,20"])
def test_an_nmea_date_that_is_cut_short_is_passed_over(folder, cut):
    before = sentences("GPRMC,120000,A,4812.000,N,01624.000,E,0,0,310124,,")
    fixes = folder.fixes(f"{before}{cut}\n" + sentences("GPGLL,4812.000,N,01624.000,E,120002,A"))
    assert {time[:10] for time in utc(fixes.time)} == {"2024-01-31"}


def test_gpx_trusts_its_own_elements_before_extensions_and_heeds_a_waypoint_with_no_fix(folder):
    point = '<wpt lat="48.2" lon="-16.4"><time>2024-01-31T10:00:00Z</time>{}</wpt>'
    extension = '<extensions><lap:time xmlns:lap="urn:lap">12</lap:time></extensions>'
    fixes = folder.fixes(f"<gpx>{point.format(extension)}{point.format('<fix>none</fix>')}</gpx>", "007.gpx")
    assert (seen(fixes), problems(fixes)) == (READ[:1], {2: "no_fix"})


def test_nmea_is_known_whoever_the_talker_is(folder):
    fixes = folder.fixes(sentences("BDRMC,120000,A,4812.000,N,01624.000,E,0,0,310124,,"))
    assert utc(fixes.time) == ["2024-01-31 12:00:00"]


def test_nmea_with_no_date_is_refused(folder):
    with pytest.raises(InputError, match="no date"):
        folder.fixes(sentences("GPGGA,235959,4812.000,S,01624.000,W,1,07,1.5,9,M,0,M,,"))


def test_a_columbus_logger_writes_the_year_first_in_utc(folder):
    text = "INDEX,TAG,DATE,TIME,LATITUDE N/S,LONGITUDE E/W,HEIGHT,SPEED\n1\0,T,090204,063821,31.5S,035.25W,7\0,36\0\n"
    fixes = folder.fixes(text, timezone="Asia/Tokyo", date_order="day_first")
    assert (seen(fixes), fixes.speed_mps[0]) == ([("gps", "2009-02-04 06:38:21", -31.5, -35.25)], 10)


def test_a_position_that_the_logger_marks_as_no_fix_is_none(folder):
    text = "INDEX,RCR,DATE,TIME,VALID,LATITUDE,N/S,LONGITUDE,E/W,\n"
    fixes = folder.fixes(text + "1,T,2008/01/27,13:03:22,No fix,5,N,1,E,\n2,T,2008/01/27,13:03:23,SPS,5,S,1,E,\n")
    assert (seen(fixes), problems(fixes)) == ([("gps", "2008-01-27 13:03:23", -5, 1)], {2: "no_fix"})


def test_geolife_is_in_utc_under_its_folders_names_with_its_labels_as_a_diary(folder):
    track = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,My Track,0,0,2,8421376\n0\n"
    members = {
        "Data/007/Trajectory/1.plt": track + "48.2,-16.4,0,9,45322.4,2024-01-31,10:00:00\n",
        "Data/007/labels.txt": "Start Time\tEnd Time\tTransportation Mode\n"
        "2024/01/31 10:00:00\t2024/01/31 11:00:00\ttaxi",
    }
    folder.put("geolife.zip", zipped(members))
    fixes, diary = folder.fixes(timezone="Asia/Tokyo"), folder.diary(timezone="Asia/Tokyo")
    assert (seen(fixes), fixes.line.tolist()) == (READ[:1], [7])
    assert (diary.subject[0], utc(diary.started_at), diary["mode"][0]) == ("007", ["2024-01-31 10:00:00"], "car")


START, END = "2024-01-31T11:00:00+01:00", "2024-01-31T11:00:05+01:00"
GOOGLE = {
    "records": {
        "locations": [
            {"latitudeE7": 482000000, "longitudeE7": -164000000, "timestamp": START, "activity": [{"timestamp": END}]},
            {"latitudeE7": 482500000, "longitudeE7": 2**32 - 164500000, "timestampMs": "1706695205000"},
        ]
    },
    "android": {
        "semanticSegments": [{"timelinePath": [{"point": "48.2°, -16.4°", "time": START}]}],
        "rawSignals": [{"wifiScan": {}}, {"position": {"LatLng": "48.25°, -16.45°", "timestamp": END}}],
        "userLocationProfile": {"frequentPlaces": [{"placeLocation": "1°, 1°"}]},
    },
    "ios activity": [
        {
            "startTime": START,
            "endTime": END,
            "activity": {"start": "geo:48.2,-16.4", "end": "geo:48.25,-16.45", "topCandidate": {}},
        }
    ],
}


@pytest.mark.parametrize("export", GOOGLE)
def test_google_location_history(folder, export):
    fixes = folder.fixes(json.dumps(GOOGLE[export]), "007.json")
    assert (seen(fixes), problems(fixes)) == (READ, {})


def test_a_visit_gives_both_its_ends_and_an_ios_path_counts_minutes(folder):
    visit = {"startTime": START, "endTime": END, "visit": {"topCandidate": {"placeLocation": "geo:1,2"}}}
    path = {"startTime": START, "timelinePath": [{"point": "geo:1,2", "durationMinutesOffsetFromStartTime": "7"}]}
    fixes = folder.fixes(json.dumps([visit, path]), "007.json")
    assert [time[11:] for time in utc(fixes.time)] == ["10:00:00", "10:00:05", "10:07:00"]


def test_two_peoples_google_exports_never_become_one_subject(folder):
    for name in ("ann", "bob"):
        folder.put(f"{name}.zip", zipped({"Takeout/Location History/Records.json": json.dumps(GOOGLE["records"])}))
    with pytest.raises(InputError, match="subject_from"):
        folder.fixes()
    assert set(folder.fixes(subject_from="folder").subject) == {"ann", "bob"}


def test_a_workbook_gives_the_sheets_that_have_a_header(folder):
    rows = [[subject, datetime.fromisoformat(time), lat, lon] for subject, time, lat, lon in READ]
    content = workbook(notes=[["Read me"]], data=[["Title"], [None], list(FRAME), *rows])
    fixes = folder.fixes(content, "gps.xlsx", timezone="UTC")
    assert (seen(fixes), fixes.line.tolist()) == (READ, [4, 5])


def test_a_sheet_that_continues_another_without_a_header_is_not_passed_over(folder):
    content = workbook(first=[list(FRAME), READ[0]], second=[READ[1]])
    with pytest.raises(InputError, match="sheet 2 has records but no header"):
        folder.fixes(content, "gps.xlsx", timezone="UTC")
    content = workbook(first=[list(FRAME), READ[0]], second=[list(FRAME), READ[1]])
    assert seen(folder.fixes(content, "gps.xlsx", timezone="UTC")) == READ


def test_a_sheet_with_a_stray_cell_in_its_far_corner_is_refused(folder):
    content = workbook(data=[list(FRAME), *[[]] * 9999, [None] * 16000 + ["x"]])
    with pytest.raises(InputError, match="spans more than"):
        folder.fixes(content, "gps.xlsx")


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.assign(time=FRAME.time.astype("int64")), FRAME.astype(str), POINTS, POINTS.to_crs(32628)],
    ids=["typed", "epochs", "text", "points", "projected points"],
)
def test_parquet(folder, frame):
    frame.to_parquet(folder.path / "gps.parquet")
    assert seen(folder.fixes()) == READ


@pytest.mark.parametrize(
    ("ids", "subjects"),
    [([7, 8], ["7", "8"]), ([7.0, None], ["7", "-"]), (pd.Categorical(["b", "a"], ["a", "b", "c"]), ["b", "a"])],
)
def test_typed_ids_and_flags_of_several_files(folder, ids, subjects):
    frame = FRAME.assign(subject=ids, occupied=[True, False], trip=None)
    frame.to_parquet(folder.path / "1.parquet")
    frame[::-1].to_parquet(folder.path / "2.parquet")
    fixes = folder.fixes()
    assert fixes.subject.fillna("-").tolist() == subjects + subjects[::-1]
    assert fixes.occupied.tolist() == [True, False, False, True]
    assert fixes.trip.isna().all()


def test_a_parquet_data_set_names_its_subjects_in_folders(folder):
    FRAME.to_parquet(folder.path, partition_cols=["subject"])
    assert seen(folder.fixes()) == READ


@pytest.mark.parametrize("extension", ["gpkg", "geojson", "fgb", "shp"])
def test_point_layers_in_their_own_system_also_in_an_archive(folder, tmp_path_factory, extension):
    loose = tmp_path_factory.mktemp("loose")
    points = POINTS.astype({"time": str}) if extension == "shp" else POINTS
    points.to_crs(32628).to_file(loose / f"gps.{extension}")
    folder.put("gps.zip", zipped({file.name: file.read_bytes() for file in loose.iterdir()}))
    assert sorted(seen(folder.fixes())) == READ


def test_kml_placemarks(folder):
    point = (
        "<TimeStamp><when>2024-01-31T10:00:00Z</when></TimeStamp><Point><coordinates>-16.4,48.2</coordinates></Point>"
    )
    kml = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Placemark>{point}</Placemark></Document></kml>'
    assert seen(folder.fixes(kml, "007.kml")) == READ[:1]


def test_projected_coordinates_are_converted_when_declared_and_named_when_not(folder):
    x, y = Transformer.from_crs(4326, 32628, always_xy=True).transform(FRAME.lon, FRAME.lat)
    folder.put("grid.csv", FRAME.drop(columns=["lat", "lon"]).assign(Easting=x, Northing=y).to_csv(index=False))
    folder.put("degrees.csv", PLAIN)
    with pytest.raises(InputError, match=r"grid\.csv.*input\.crs"):
        folder.fixes()
    assert seen(folder.fixes(crs="EPSG:32628")) == READ * 2


def test_the_chinese_shifts_agree_with_known_pairs(folder):
    def read(position, crs):
        return folder.fixes(f"time,lat,lon\n1706695200,{position}\n", crs=crs)[["lat", "lon"]].to_numpy()[0]

    assert read("31.17530398,121.53154186", "GCJ-02") == pytest.approx([31.1774276, 121.5272106], abs=1e-6)
    assert read("39.92133699,116.41036949", "BD-09") == pytest.approx(read("39.915,116.404", "GCJ-02"), abs=1e-6)


@pytest.mark.parametrize(("crs", "shifted"), [("gcj02", to_gcj02), ("BD-09", to_bd09)])
def test_chinese_coordinates_are_converted_when_declared_but_only_in_china(folder, crs, shifted):
    lat, lon = np.random.default_rng(0).uniform([20, 80], [50, 130], (50, 2)).T
    shown = pd.DataFrame(dict(zip(("lat", "lon"), shifted(lat, lon), strict=True))).assign(time=1706695200)
    fixes = folder.fixes(shown.to_csv(index=False) + "48.2,16.4,1706695200\n", crs=crs)
    np.testing.assert_allclose(fixes[["lat", "lon"]], [*zip(lat, lon, strict=True), (48.2, 16.4)], rtol=0, atol=1e-7)


def test_geoarrow_points(folder):
    POINTS.to_parquet(folder.path / "gps.parquet", geometry_encoding="geoarrow")
    assert seen(folder.fixes()) == READ


def test_sparks_timestamps_are_in_utc_whatever_the_setting(folder):
    local = FRAME.assign(time=FRAME.time.dt.tz_localize(None))
    local.to_parquet(folder.path / "gps.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert seen(folder.fixes(timezone="Asia/Tokyo")) == READ


@pytest.mark.parametrize("count", [3, 80])
def test_the_ids_of_features_are_no_subjects(folder, count):
    point = {"type": "Point", "coordinates": [11, 48]}
    features = [
        {"type": "Feature", "id": f"a{row}", "properties": {"time": 1706695200 + row}, "geometry": point}
        for row in range(count)
    ]
    fixes = folder.fixes(json.dumps({"type": "FeatureCollection", "features": features}), "007.geojson")
    assert fixes.subject.tolist() == ["007"] * count


@pytest.mark.parametrize("columns", [{"time": 43860.41666667}, {"date": 43860, "time": "10:00"}])
def test_serial_numbers_count_from_1904_where_the_workbook_says_so(folder, columns):
    content = workbook({"date_1904": True}, data=[["lat", "lon", *columns], [48, 11, *columns.values()]])
    assert utc(folder.fixes(content, "gps.xlsx", timezone="UTC").time) == ["2024-01-31 10:00:00"]


def test_a_stray_cell_in_the_last_row_is_refused_unloaded_whatever_the_sheet_states(folder, monkeypatch):
    with zipfile.ZipFile(io.BytesIO(workbook(data=[list(FRAME), READ[0], ["x"]]))) as archive:
        members = {name: archive.read(name).replace(b'r="A3"', b'r="CM1048576"') for name in archive.namelist()}
    monkeypatch.setattr(workbooks, "CalamineWorkbook", None)
    with pytest.raises(InputError, match="row 1,048,576 and column 91"):
        folder.fixes(zipped(members), "gps.xlsx")


@pytest.mark.parametrize("clock", ["07000", "21000"])
def test_nmea_dates_the_first_fixes_after_a_pause_by_the_date_that_follows(folder, clock):
    gga = "GPGGA,{},4812.000,N,01624.000,E,1,07,1.5,9,M,0,M,,".format
    rmc = "GPRMC,{},A,4812.000,N,01624.000,E,0,0,{},,".format
    log = [rmc("080000", "150324"), gga("080001"), gga(f"{clock}0"), gga(f"{clock}1"), rmc(f"{clock}2", "160324")]
    assert folder.fixes(sentences(*log)).time.dt.day.tolist() == [15, 15, 16, 16, 16]


@pytest.mark.parametrize("creator", ["OsmAnd 4.7", "Locus Map, Android"])
def test_two_apps_write_metres_in_hdop(folder, creator):
    fixes = folder.fixes(GPX.replace("<gpx ", f'<gpx creator="{creator}" '), "007.gpx")
    assert (fixes.accuracy_m[0], fixes.hdop.count()) == (1.5, 0)


@pytest.mark.parametrize(
    "text",
    [
        sentences("GPRMC,100000,A,4812.000,N,01624.000,W,0,0,310124,,"),
        GPX,
        json.dumps(GOOGLE["android"], ensure_ascii=False),
        POINTS.astype({"time": str}).to_json(),
    ],
    ids=["nmea", "gpx", "json", "geojson"],
)
def test_the_encoding_holds_for_all_text_that_does_not_show_its_own(folder, text):
    for encoding in ("utf-16", "utf-8-sig"):
        assert seen(folder.fixes(text.encode(encoding), "007", encoding="utf-16"))[0] == READ[0]
