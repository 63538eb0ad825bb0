import pandas as pd
import pytest
from pyais import encode_dict
from pyais.messages import TagBlock

from tests.readers.samples import problems, seen, sentences, utc

SIX_AM = 1715666400
PARTICULARS = ["nav_status", "ship_name", "ship_type", "imo", "length_m", "draught_m"]
DANISH = (
    "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,Heading,IMO,Callsign,Name,"
    "Ship type,Cargo type,Width,Length,Type of position fixing device,Draught,Destination,ETA,Data source type\n"
)
EXPORTS = {
    "danish": DANISH
    + "05/03/2024 06:00:00,Class A,219000007,55.5,11.25,Moored,,0,,,9123456,OX,HAVØRN,Tanker,,20,120,GPS,6.5,,,AIS\n"
    + "05/03/2024 06:01:00,Class B,219000008,55.5,11.25,Unknown value,,,,,Unknown,,,Undefined,,,,GPS,,,,AIS\n",
    "marinecadastre": "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,IMO,CallSign,VesselType,Status,Length,"
    "Width,Draft,Cargo,TransceiverClass\n"
    "219000007,2024-03-05T06:00:00,55.5,11.25,0.0,1,2,HAVØRN,IMO9123456,OX,84.0,5,120,20,6.5,,A\n"
    "219000008,2024-03-05T06:01:00,55.5,11.25,102.3,360,511,,IMO0000000,,0,15,0,0,0,,B\n",
    "marinecadastre since 2025": "mmsi,base_date_time,longitude,latitude,sog,cog,heading,vessel_name,imo,call_sign,"
    "vessel_type,status,length,width,draft,cargo,transceiver\n"
    "219000007,2024-03-05 06:00:00,11.25,55.5,0,1,2,HAVØRN,IMO9123456,OX,1024,moored,120,20,6.5,,A\n"
    "219000008,2024-03-05 06:01:00,11.25,55.5,-0.1,,,,,,,undefined,,,,,B\n",
}


def message(mmsi=219000007, **fields):
    return encode_dict({"type": 1, "mmsi": mmsi, "lat": 55.5, "lon": 11.25} | fields, sentence_type="VDM")


def tagged(second, parts):
    """A message's lines. As in real feeds, only the first has the time."""
    tags = TagBlock.create_str(source_station="mast", receiver_timestamp=SIX_AM + second)
    return f"\\{tags}\\" + "\n".join(parts) + "\n"


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("settings", [{}, {"timezone": "Asia/Tokyo", "date_order": "month_first"}])
def test_the_agencies_exports_need_no_settings_and_not_available_is_no_value(folder, export, settings):
    fixes = folder.fixes(EXPORTS[export], **settings)
    assert seen(fixes)[0] == ("219000007", "2024-03-05 06:00:00", 55.5, 11.25)
    assert fixes.loc[0, PARTICULARS].tolist() == ["moored", "HAVØRN", "tanker", "9123456", 120, 6.5]
    assert fixes.loc[1, [*PARTICULARS, "speed_mps", "problem"]].isna().all()


def test_typed_ais_gives_the_same_as_text(folder):
    text = folder.put("ais.csv", EXPORTS["marinecadastre"])
    pd.read_csv(text, parse_dates=["BaseDateTime"]).to_parquet(folder.path / "ais.parquet")
    fixes = folder.fixes().drop(columns=["file", "line"])
    pd.testing.assert_frame_equal(fixes[:2], fixes[2:].reset_index(drop=True))


def test_stations_and_buoys_are_rejected_by_their_kind_or_their_number(folder):
    senders = [("Base Station", 219000001), ("AtoN", 219000002), ("Class A", 992191001), ("Class A", 219000003)]
    rows = [f"15/03/2024 06:00:00,{kind},{mmsi},55,11,,,,,,,,BUOY,,,,,,,,,\n" for kind, mmsi in senders]
    fixes = folder.fixes(DANISH + "".join(rows))
    assert problems(fixes) == dict.fromkeys([2, 3, 4], "not_a_ship")
    assert fixes.ship_name.notna().tolist() == [False, False, False, True]

    rows = [f"{number},{SIX_AM},55,11\n" for number in ("2190001", "002190001", "111219500", "970123456", "7")]
    assert problems(folder.fixes("mmsi,time,lat,lon\n" + "".join(rows))) == dict.fromkeys([2, 3, 4, 5], "not_a_ship")
    assert problems(folder.fixes("vehicle,time,lat,lon\n" + "".join(rows))) == {}


def test_the_flag_of_accuracy_is_no_distance_and_latitude_91_is_no_fix(folder):
    rows = f"MMSI,Time,Accuracy,Latitude,Longitude\n219000007,{SIX_AM},1,55,11\n219000007,{SIX_AM},0,91,181\n"
    fixes = folder.fixes(rows)
    assert fixes.accuracy_m.isna().all()
    assert problems(fixes) == {3: "no_fix"}


@pytest.mark.parametrize(
    ("code", "word", "ship_type"),
    [(70, "Container Ship", "cargo"), (31, "Towing long/wide", "tug"), (49, "HSC", "high_speed"), (99, "WIG", "other")],
)
def test_a_type_is_one_word_whether_the_file_has_a_code_or_a_word(folder, code, word, ship_type):
    rows = "".join(f"219000007,{SIX_AM},55,11,{written}\n" for written in (code, word))
    assert folder.fixes("mmsi,time,lat,lon,ShipType\n" + rows).ship_type.tolist() == [ship_type] * 2


def test_raw_sentences_give_positions_with_the_particulars_that_came_later(folder):
    static = {"shipname": "TERN", "ship_type": 70, "imo": 9123456, "to_bow": 100, "to_stern": 20, "draught": 6.5}
    log = [
        tagged(0, message(status=1, speed=10)),
        tagged(1, message(2190001, type=4)),
        tagged(2, message(219000009, type=21)),
        tagged(3, message(lat=91, lon=181, speed=102.3, status=1)),
        tagged(4, message(219000008, type=18, speed=102.3)),
        tagged(5, message(219000008, type=24, partno=0, shipname="DINGHY")),
        tagged(6, message(219000008, type=24, partno=1, ship_type=36)),
        tagged(7, message(type=5, **static)),
        tagged(8, message()).replace(",A,1", ",A,2"),
        tagged(9, message()).replace("c:17", "c:18"),
    ]
    fixes = folder.fixes("".join(log), "feed.nm4").set_index("line", drop=False)
    assert seen(fixes) == [
        ("219000007", "2024-05-14 06:00:00", 55.5, 11.25),
        ("219000008", "2024-05-14 06:00:04", 55.5, 11.25),
    ]
    assert problems(fixes) == {2: "not_a_ship", 3: "not_a_ship", 4: "no_fix", 10: "bad_checksum", 11: "bad_checksum"}
    assert fixes.loc[4, PARTICULARS].tolist() == ["at_anchor", "TERN", "cargo", "9123456", 120, 6.5]
    assert fixes.loc[5, ["ship_name", "ship_type"]].tolist() == ["DINGHY", "sailing"]
    assert fixes.speed_mps.dropna().tolist() == [pytest.approx(5.144, abs=0.001)]


@pytest.mark.parametrize(
    "line",
    [
        "{},b003669,1715666400",
        "1715666400.0 {}",
        "2024-05-14T06:00:00Z\t{}",
        "[2024-05-14 08:00:00] {}",
        sentences("PGHP,1,2024,5,14,6,0,0,0,219,,2190047,1,00") + "{}",
    ],
)
def test_a_sentence_takes_its_time_from_wherever_the_receiver_put_it(folder, line):
    assert utc(folder.fixes(line.format(*message()), timezone="Europe/Berlin").time) == ["2024-05-14 06:00:00"]


def test_a_ships_own_log_is_read_whatever_ais_comes_first(folder):
    own = sentences("GPRMC,060000,A,4812.000,N,01624.000,E,0,0,140524,,")
    untimed = f"{message()[0]}\n" * 200
    assert folder.fixes(untimed + own, "bridge.nmea").subject.tolist() == ["bridge"]
    assert folder.fixes(tagged(0, message()) + own, "bridge.nmea").subject.tolist() == ["219000007", "bridge"]


def test_a_driver_is_read_beside_a_vehicle_and_is_the_subject_without_one(folder):
    fixes = folder.fixes(f"Driver ID,taxi,time,lat,lon\n007,T1,{SIX_AM},55,11\n")
    assert (fixes.subject[0], fixes.driver[0]) == ("T1", "007")
    assert folder.fixes(f"Driver ID,time,lat,lon\n007,{SIX_AM},55,11\n").subject[0] == "007"
