"""Google's visits and devices, and other exports that gave the wrong stops."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.projects import Sandbox
from tests.readers.samples import problems, seen, zipped
from tripmill import clean_fixes, detect_stops
from tripmill.readers import json_files

MIDNIGHT = pd.Timestamp("2024-03-15", tz="UTC")
HOME = 48.0
WORK = 48.1


def at(hours):
    return (MIDNIGHT + pd.Timedelta(hours=hours)).round("s").isoformat()


def e7(lat, keys=("latE7", "lngE7")):
    return dict(zip(keys, (round(lat * 1e7), 110_000_000), strict=True))


def on_a_phone(segments):
    entries = []
    for start, end, *lats in segments:
        places = [f"geo:{lat},11.0" for lat in lats]
        visit = {"visit": {"topCandidate": {"placeLocation": places[0]}}}
        activity = {"activity": {"start": places[0], "end": places[-1]}}
        entries.append({"startTime": at(start), "endTime": at(end), **(visit if len(lats) == 1 else activity)})
    return json.dumps(entries)


def in_semantic_history(segments):
    entries = []
    for start, end, *lats in segments:
        places = [e7(lat, ("latitudeE7", "longitudeE7")) for lat in lats]
        duration = {"duration": {"startTimestamp": at(start), "endTimestamp": at(end)}}
        visit = {"placeVisit": {"location": places[0], **duration}}
        activity = {"activitySegment": {"startLocation": places[0], "endLocation": places[-1], **duration}}
        entries.append(visit if len(lats) == 1 else activity)
    return json.dumps({"timelineObjects": entries})


def in_edits(segments):
    entries = []
    for start, end, *lats in segments:
        visit = {"visit": {"topCandidate": {"placeLocation": e7(lats[0])}}}
        activity = {"activity": {"start": e7(lats[0]), "end": e7(lats[-1])}}
        segment = {"startTime": at(start), "endTime": at(end), "segment": visit if len(lats) == 1 else activity}
        entries.append({"deviceId": "1", "inferredSemanticSegment": segment})
    return json.dumps({"timelineEdits": entries})


def stops_of(records):
    """The hours at which each stop starts and ends, and its latitude."""
    stops = detect_stops(clean_fixes(records).fixes)
    hours = [((stops[end] - MIDNIGHT) / pd.Timedelta(hours=1)).round(2) for end in ("started_at", "finished_at")]
    return list(zip(*hours, stops.lat.round(3), strict=True))


@pytest.mark.parametrize("export", [on_a_phone, in_semantic_history, in_edits])
def test_each_stated_visit_is_a_stop(folder, export):
    visits = [(7, 8, HOME), (8.5, 8.75, WORK), (9.25, 90, HOME), (90, 90.02, 48.005), (91, 92, 48.005)]
    activities = [(8, 8.5, HOME, WORK), (8.75, 9.25, 48.092, HOME)]  # the second starts 900 m from the visit's end
    activities.append((90.02, 91, 48.005, 48.005))  # a walk round the block
    shop_within_visit = (20, 21, 48.003)
    records = folder.fixes(export(sorted([*visits, *activities, shop_within_visit])), "007.json")
    assert stops_of(records) == visits
    assert set(problems(records).values()) == {"within_visit"}
    assert records.line.is_unique


def test_a_day_of_googles_timeline_as_kml_has_its_visit(folder):
    data = '<ExtendedData><Data name="Category"><value/></Data><Data name="Distance"><value/></Data></ExtendedData>'
    placemark = "<Placemark>{}{}<TimeSpan><begin>{}</begin><end>{}</end></TimeSpan></Placemark>".format
    visit = placemark(data, "<Point><coordinates>11,48,0</coordinates></Point>", at(7), at(7.05))
    ride = placemark(
        data, "<LineString><coordinates>11,48.01,0 11,48.1,0</coordinates></LineString>", at(7.05), at(7.3)
    )
    assert stops_of(folder.fixes(f"<kml>{visit}{ride}</kml>", "007.kml")) == [(7, 7.05, HOME)]


def test_the_pipeline_keeps_a_brief_visit_and_takes_a_second_device_and_buoys_for_no_fault(tmp_path):
    visits = [(7, 8, HOME), (8.5, 8.55, WORK), (9, 40, HOME)]
    project = Sandbox(tmp_path / "project")
    project.put("gps/ann.json", on_a_phone(sorted([*visits, (8, 8.5, 48.001, WORK), (8.55, 9, WORK, HOME)])))
    tablet = [(hour, HOME) for hour in np.arange(0.03, 24, 0.05)]
    project.put("gps/bob.json", records_json({1: commute(0), 2: tablet}))
    project.put("gps/buoy.csv", "mmsi,time,lat,lon\n992191001,1710460800,55,11\n")
    project.only("stops")
    project.run()
    stops = project.table("stops").query("subject == 'ann'").sort_values("started_at")
    assert ((stops.finished_at - stops.started_at).dt.total_seconds() / 60).tolist() == [60, 3, 31 * 60]
    assert project.table("quarantine").empty
    assert {"other_device", "within_visit", "not_a_ship"} <= set(project.table("rejects").reason)


def test_timeline_edits_give_their_raw_positions(folder):
    position = {"point": e7(HOME), "accuracyMm": 12000, "timestamp": at(6)}
    entries = [{"placeAggregates": {}}, {"deviceId": "1", "rawSignal": {"signal": {"position": position}}}]
    fixes = folder.fixes(json.dumps({"timelineEdits": entries}), "007.json")
    assert (seen(fixes), fixes.accuracy_m[0]) == ([("007", "2024-03-15 06:00:00", HOME, 11)], 12)


def records_json(devices):
    locations = [
        {**e7(lat, ("latitudeE7", "longitudeE7")), "timestamp": at(hour), "deviceTag": tag}
        for tag, fixes in devices.items()
        for hour, lat in fixes
    ]
    return json.dumps({"locations": sorted(locations, key=lambda location: location["timestamp"])})


def commute(day, until=19):
    hours = np.arange(7, until, 0.1)
    return list(zip(24 * day + hours, np.interp(hours, [8, 8.5, 17, 17.5], [HOME, WORK, WORK, HOME]), strict=True))


def test_the_carried_device_is_read_and_the_tablet_at_home_is_set_aside(folder, small_chunks, monkeypatch):
    monkeypatch.setattr(json_files, "ROWS_PER_CHUNK", 300)
    at_a_hotel = [(48 + hour, 49.0) for hour in range(20)]
    phone = commute(0) + at_a_hotel + commute(3)  # it is off on the second day
    tablet = [(hour, HOME + 0.0003 * (step % 2)) for step, hour in enumerate(np.arange(0.03, 96, 0.2))]
    records = folder.fixes(records_json({1: phone, -2: tablet}), "Records.json")
    assert records.problem.value_counts().to_dict() == {"other_device": len(tablet)}
    assert [lat for _, _, lat, _ in seen(records)] == pytest.approx([lat for _, lat in phone])


def test_a_new_phone_takes_over_from_an_old_one(folder):
    old = commute(0) + commute(1, until=12)
    new = [fix for fix in commute(1) if fix[0] > 36] + commute(2)
    assert problems(folder.fixes(records_json({1: old, 2: new}), "Records.json")) == {}


def test_a_takeout_is_one_subject_and_its_summaries_give_way_to_its_records(folder):
    summaries = {
        "Takeout/Location History/Semantic Location History/2024/2024_MARCH.json": in_semantic_history([(7, 8, HOME)]),
        "Takeout/Location History/Semantic Location History/2024/2024_APRIL.json": '{"timelineObjects": []}',
        "Takeout/Location History/Timeline Edits.json": in_edits([(9, 10, HOME)]),
    }
    folder.put("ann.zip", zipped(summaries))
    folder.put("bob.zip", zipped(summaries))
    folder.put("cy.zip", zipped(summaries | {"Takeout/Location History/Records.json": records_json({1: [(7, HOME)]})}))
    assert folder.fixes().subject.value_counts().to_dict() == {"ann": 4, "bob": 4, "Records": 1}


def test_a_day_from_osmand_keeps_its_fixes_and_has_its_two_stops(folder):
    point = '<trkpt lat="{}" lon="11"><time>{}</time><hdop>12.5</hdop></trkpt>'.format
    points = "".join(point(lat, at(hour)) for hour, lat in commute(0, until=10))
    records = folder.fixes(f'<gpx creator="OsmAnd+ 4.7"><trk><trkseg>{points}</trkseg></trk></gpx>', "007.gpx")
    assert [lat for _, _, lat in stops_of(records)] == [HOME, WORK]
