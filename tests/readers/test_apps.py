"""What phones, watches and trackers export. Each sample holds the two fixes of `READ`."""

import json
import struct
from math import radians

import polyline
import pytest
import shapely
from fitdecode.utils import compute_crc

from tests.readers.samples import READ, problems, seen, zipped
from tripmill.readers import formats

FIXES = [
    {"time": f"2024-01-31T10:00:0{second}Z", "epoch": 1706695200 + second, "lat": lat, "lon": lon}
    for second, (_, _, lat, lon) in zip((0, 5), READ, strict=True)
]


def each(template):
    return "".join(
        template.format(**fix, lat_e7=round(fix["lat"] * 1e7), lon_e7=round(fix["lon"] * 1e7)) for fix in FIXES
    )


def kml(body):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="urn:gx"><Document>{body}</Document></kml>'


def fit(records):
    """A FIT file of records that have a time, a latitude and a longitude in semicircles, and a speed in mm/s."""
    fields = [(253, 4, 0x86), (0, 4, 0x85), (1, 4, 0x85), (6, 2, 0x84)]
    body = struct.pack("<BBBHB", 0x40, 0, 0, 20, len(fields)) + bytes(byte for field in fields for byte in field)
    body += b"".join(struct.pack("<BIiiH", 0, *record) for record in records)
    content = struct.pack("<BBHI4s", 12, 32, 2132, len(body), b".FIT") + body
    return content + struct.pack("<H", compute_crc(content))


OWNTRACKS = [{"_type": "lwt", "tst": 1}] + [
    {"_type": "location", "tid": "007", "tst": fix["epoch"], "lat": fix["lat"], "lon": fix["lon"], "acc": 12, "vel": 36}
    for fix in FIXES
]
RECORDER = "".join(f"2024-01-31T10:00:00Z\t*     \t{json.dumps(message)}\n" for message in OWNTRACKS)
OVERLAND = [
    {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [fix["lon"], fix["lat"]]},
        "properties": {"timestamp": fix["time"], "horizontal_accuracy": 12, "speed": 10, "device_id": "007"},
    }
    for fix in FIXES
]
EMISSION = [{"metadata": {"key": "background/battery", "write_ts": 1}, "data": {"ts": 1706695201}}] + [
    {
        "user_id": {"$uuid": "007"},
        "metadata": {"key": "background/location", "write_ts": 1},
        "data": {
            "ts": fix["epoch"],
            "latitude": fix["lat"],
            "longitude": fix["lon"],
            "accuracy": 12,
            "sensed_speed": 10,
        },
    }
    for fix in FIXES
]
OBJECTS = [
    {
        "user": {"user_id": "007"},
        "ts": fix["epoch"],
        "lat": fix["lat"],
        "lng": fix["lon"],
        "accuracy": 12,
        "speed_kmh": 36,
    }
    for fix in FIXES
]
WITH_ALL_VALUES = {
    "owntracks recorder": RECORDER,
    "owntracks list": json.dumps({"count": 3, "data": OWNTRACKS}),
    "owntracks lines": "\n".join(map(json.dumps, OWNTRACKS)),
    "overland": json.dumps({"locations": OVERLAND, "current": OVERLAND[0]}, indent=1),
    "overland batches": "\n".join(json.dumps({"locations": [feature]}) for feature in OVERLAND),
    "e-mission": json.dumps(EMISSION),
    "itinerum": "uuid,id,latitude,longitude,speed,h_accuracy,v_accuracy,timestamp,timestamp_epoch\n"
    + each("007,{epoch},{lat},{lon},10,12,0,2024-01-31 05:00:00,{epoch}\n"),
    "any list of objects": json.dumps({"tags": [{"name": "[x"}] * 200, "result": {"rows": OBJECTS}}),
    "any object to a line": "\n".join(map(json.dumps, OBJECTS)),
    "kml with data": kml(
        each(
            "<Placemark><ExtendedData><Data name='user'><value>007</value></Data><SchemaData>"
            "<SimpleData name='time'>{time}</SimpleData><SimpleData name='accuracy'>12</SimpleData>"
            "<SimpleData name='speed (m/s)'>10</SimpleData><SimpleData name='lat'>0</SimpleData></SchemaData>"
            "</ExtendedData><Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>"
        )
    ),
}


@pytest.mark.parametrize("app", WITH_ALL_VALUES)
def test_an_export_gives_its_subject_accuracy_and_speed(folder, app):
    fixes = folder.fixes(WITH_ALL_VALUES[app], "export", timezone="Asia/Tokyo")
    assert (seen(fixes), problems(fixes)) == (READ, {})
    assert fixes[["accuracy_m", "speed_mps"]].to_numpy().tolist() == [[12, 10]] * 2


STAMPED = "<Placemark><TimeStamp><when>{time}</when></TimeStamp>"
STAMPED += "<Point><coordinates>{lon},{lat},0</coordinates></Point></Placemark>"
WHEN = "<when>{time}</when>"
COORD = "<gx:coord>{lon} {lat} 0</gx:coord>"
TRACK = f"<Placemark><name>Walk</name><gx:Track>{each(WHEN)}{each(COORD)}</gx:Track></Placemark>"
PIN = "<Placemark><name>Café</name><Point><coordinates>1,1</coordinates></Point></Placemark>"
POINTS = [shapely.Point(fix["lon"], fix["lat"]) for fix in FIXES]
LINE = {
    "type": "Feature",
    "properties": {"time": FIXES[0]["time"], "coordTimes": [fix["time"] for fix in FIXES]},
    "geometry": shapely.LineString(POINTS).__geo_interface__,
}
NAMED_BY_FILE = {
    "track.kml": kml(PIN + TRACK),
    "pairs.kml": kml(
        f"<Placemark><gx:MultiTrack>{each(f'<gx:Track>{WHEN}{COORD}</gx:Track>')}</gx:MultiTrack></Placemark>"
    ),
    "folders.kml": kml(each(f"<Folder><name>Part</name>{STAMPED}</Folder>")),
    "points.kmz": zipped({"doc.kml": kml(each(STAMPED)), "files/pin.png": "picture"}),
    "activity.tcx": '<?xml version="1.0"?><TrainingCenterDatabase xmlns="urn:tcx"><Track>'
    "<Trackpoint><Time>2024-01-31T09:59:59Z</Time><HeartRateBpm><Value>90</Value></HeartRateBpm></Trackpoint>"
    + each(
        "<Trackpoint><Time>{time}</Time><Position><LatitudeDegrees>{lat}</LatitudeDegrees>"
        "<LongitudeDegrees>{lon}</LongitudeDegrees></Position></Trackpoint>"
    )
    + "</Track></TrainingCenterDatabase>",
    "wkt.csv": "id,time,geom\n" + each("{epoch},{time},POINT ({lon} {lat})\n"),
    "postgis.csv": "time,the_geom\n" + each("{time},SRID=4326;POINT Z ({lon} {lat} 7)\n"),
    "wkb.csv": "time,geom\n"
    + "".join(f"{fix['time']},{point.wkb_hex}\n" for fix, point in zip(FIXES, POINTS, strict=True)),
    "features.txt": json.dumps(
        [feature | {"properties": {"time": fix["time"]}} for feature, fix in zip(OVERLAND, FIXES, strict=True)]
    ),
    "line with times.txt": json.dumps({"type": "FeatureCollection", "features": [LINE]}),
    "encoded.csv": f'timestamps,polyline\n"[1706695200, 1706695205]",{polyline.encode([fix[2:] for fix in READ])}\n',
    "radians.csv": "time,lat (rad),lon_rad\n"
    + "".join(f"{fix['time']},{radians(fix['lat'])},{radians(fix['lon'])}\n" for fix in FIXES),
    "pair.csv": "time;LatLng\n" + each("{time};{lat}, {lon}\n"),
    "reversed pair.csv": "time;lon_lat\n" + each("{time};[{lon},{lat}]\n"),
    "e7.csv": "timestamp,latitudeE7,longitudeE7\n" + each("{time},{lat_e7},{lon_e7}\n"),
    "zone.csv": "Time (GMT+5:30),lat,lon\n2024-01-31 15:30:00,48.2,-16.4\n2024-01-31 15:30:05,48.25,-16.45\n",
}


@pytest.mark.parametrize("sample", NAMED_BY_FILE)
def test_tracks_and_columns_of_positions(folder, sample):
    fixes = folder.fixes(NAMED_BY_FILE[sample], "007" + sample[-4:], timezone="Asia/Tokyo")
    assert (seen(fixes), problems(fixes)) == (READ, {})


def test_kml_gives_its_track_as_well_as_its_markers(folder):
    fixes = folder.fixes(kml(STAMPED.format(**FIXES[0]) + TRACK + STAMPED.format(**FIXES[1])), "007.kml")
    assert seen(fixes) == [READ[0], *READ, READ[1]]


def test_fit(folder):
    no_position = 0x7FFFFFFF
    records = [(1075629599, no_position, no_position, 0), (1075629600, 2**29, -(2**27), 2500)]
    fixes = folder.fixes(fit(records), "007.fit")
    assert (seen(fixes), fixes.speed_mps.tolist()) == ([("007", "2024-01-31 10:00:00", 45, -11.25)], [2.5])


def test_the_owntracks_recorder_names_subjects_by_its_folders_and_a_cut_line_costs_only_itself(folder):
    folder.put("rec/ann/phone/2024-01.rec", RECORDER)
    folder.put("rec/bob/phone/2024-01.rec", RECORDER[:-20])
    fixes = folder.fixes()
    assert fixes.subject.tolist() == ["ann/phone"] * 2 + ["bob/phone"] * 2
    assert problems(fixes) == {2: "no_time"}


def test_portos_polylines_have_a_point_every_15_seconds(folder, small_chunks):
    header = '"TRIP_ID","CALL_TYPE","TAXI_ID","TIMESTAMP","POLYLINE"\n'
    polylines = ["[[-16.4,48.2], [-16.45,48.25]]", "[]", "[[-16.4,48.2]]"] * 10
    fixes = folder.fixes(
        header + "".join(f'"{trip}","C","007","1706695200","{line}"\n' for trip, line in enumerate(polylines))
    )
    assert seen(fixes)[:3] == [READ[0], ("007", "2024-01-31 10:00:15", 48.25, -16.45), READ[0]]
    assert fixes.trip.tolist()[:4] == ["0", "0", "1", "2"]
    assert fixes.line.tolist() == list(range(2, 42))


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("SOG (m/s),Accuracy (ft)", "10,400"),
        ("Speed [km/h],accuracy_cm", "36,12192"),
        ("speed in mph,Horizontal accuracy (km)", "22.36936,0.12192"),
        ("SOG,accuracy", "36 km/h,400ft"),
    ],
)
def test_the_stated_unit_holds(folder, headers, cells):
    fixes = folder.fixes(f"time,lat,lon,{headers}\n1706695200,48,11,{cells}\n")
    assert (fixes.speed_mps[0], fixes.accuracy_m[0]) == pytest.approx((10, 121.92))


@pytest.mark.parametrize(("header", "duration"), [("Duration (h)", "1.5"), ("duration_s", "5400"), ("minutes", "90")])
def test_a_diarys_duration_has_its_unit_too(folder, header, duration):
    diary = folder.diary(f"start,{header},mode\n2024-01-31 10:00,{duration},bus\n")
    assert str(diary.finished_at[0]) == "2024-01-31 11:30:00+00:00"


def test_a_measurement_may_group_its_thousands(folder):
    rows = "".join(f"1706695200;48;11;{cell}\n" for cell in ("1,250.5", "1.250,5", "1 250,5", "1250,5"))
    assert folder.fixes("time;lat;lon;accuracy\n" + rows).accuracy_m.tolist() == [1250.5] * 4


@pytest.mark.parametrize("sample", ["track.kml", "pairs.kml", "folders.kml", "activity.tcx"])
def test_xml_gives_the_same_wherever_its_pieces_end(folder, monkeypatch, sample):
    monkeypatch.setattr(formats, "_PIECE_SIZE", 7)
    assert seen(folder.fixes(NAMED_BY_FILE[sample], "007")) == READ


def test_a_speed_in_a_unit_that_is_not_known_is_left_unread(folder):
    assert folder.fixes("time,lat,lon,SOG (x10)\n1706695200,48,11,105\n").speed_mps.isna().all()


def test_a_diary_may_have_a_line_for_each_leg_and_a_point_for_each_stay(folder):
    span = "2024-01-31 10:00,2024-01-31 11:00"
    diary = folder.diary(f'start,end,mode,geom\n{span},bus,"LINESTRING (11 48, 12 49)"\n{span},,POINT (12 49)\n')
    assert diary[["kind", "lat", "problem"]].fillna({"lat": 0, "problem": ""}).to_numpy().tolist() == [
        ["leg", 0, ""],
        ["stay", 49, ""],
    ]
