import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.readers.samples import HEADER, PLAIN, READ, ROWS, problems, seen, timed
from tripmill.errors import InputError

SAVED_AS = {
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "tabs": PLAIN.replace(",", "\t"),
    "aligned with spaces": PLAIN.replace(",", "   "),
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "spaces after commas": PLAIN.replace(",", ", "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in PLAIN.splitlines()),
    "titles": "Export of time and lat and lon\nMade,2024-02-01 09:00,,\n\n" + PLAIN,
    "separator after each record": HEADER + "".join(row.replace("\n", ",\n") for row in ROWS),
    "separator after the header": HEADER.replace("\n", ",\n") + "".join(ROWS),
    "empty rows": HEADER + ROWS[0] + "\n  \n,,,\n" + ROWS[1] + ",,,\n",
    "two files joined": HEADER + ROWS[0] + "\ufeff" + HEADER + ROWS[1],
    "header sorted to the end": "".join(ROWS) + HEADER,
    "joined to a file with no header": ROWS[0] + HEADER + ROWS[1],
    "padded with NULs": PLAIN.replace("007", "007\0\0"),
    "typographic": PLAIN.replace(",-", ",\u2212").replace("48.25", "\uff14\uff18.25"),
    "AIS": PLAIN.replace(HEADER, "MMSI,BaseDateTime,LAT,LON\n"),
    "Chinese": PLAIN.replace(HEADER, "车牌号,定位时间,纬度,经度\n"),
    "worded": PLAIN.replace(HEADER, "Vehicle ID,Time stamp,Latitude (°),LNG\n"),
    "hemisphere letters": PLAIN.replace("48.2,-16.4", "48.2N,16.4 W").replace("48.25,-16.45", "N48°15',16°27'00''W"),
    "hemisphere columns": "subject,date,time,lat,N/S,lon,E/W\n"
    "007,2024/01/31,10:00:00Z,48.2,N,16.4,W\n007,2024/01/31,10:00:05Z,48.25,N,16.45,W\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_fixes_however_they_are_saved(folder, way):
    fixes = folder.fixes(SAVED_AS[way])
    assert (seen(fixes), problems(fixes)) == (READ, {})


def test_gzip_is_known_by_its_content(folder):
    assert seen(folder.fixes(gzip.compress(PLAIN.encode()), "export")) == READ


def test_columns_apply_only_to_files_with_no_header(folder):
    folder.put("a", "007, 9,-16.4,48.2,2024-01-31T10:00:00Z,more\n")
    folder.put("b.csv", "Made on 2024-02-01 at 09:00 by us\n" + HEADER + ROWS[1])
    fixes = folder.fixes(columns=("subject", "-", "lng", "lat", "time"))
    assert (seen(fixes), fixes.line.tolist()) == (READ, [1, 3])


def test_a_file_with_no_header_asks_for_columns(folder):
    with pytest.raises(InputError, match=r"gps\.csv.*input\.columns"):
        folder.fixes("".join(ROWS))


def test_other_headers_are_named_in_the_settings(folder):
    text = PLAIN.replace(HEADER, "Fahrzeug,Zeit,lat,lon\n")
    with pytest.raises(InputError, match=r"no column for time.*input\.names"):
        folder.fixes(text)
    assert seen(folder.fixes(text, names={"subject": "fahrzeug", "time": "Zeit"})) == READ


def test_rival_columns_are_not_chosen_between(folder):
    text = "time,lat (raw),lat (snapped),lon\n2024-01-31T10:00:00Z,1,2,3\n"
    with pytest.raises(InputError, match="could each be lat"):
        folder.fixes(text)
    assert folder.fixes(text, names={"lat": "lat (snapped)"}).lat.tolist() == [2]


def test_a_file_with_no_subject_column_takes_its_name_or_its_folders(folder):
    folder.put("ann/007.csv.gz", gzip.compress(b"time,lat,lon\n2024-01-31T10:00:00Z,1,2\n"))
    assert folder.fixes().subject.tolist() == ["007"]
    assert folder.fixes(subject_from="folder").subject.tolist() == ["ann"]


@pytest.mark.parametrize(("ids", "subjects"), [("1234", ["gps"] * 4), ("1212", list("1212")), ("7777", ["7"] * 4)])
def test_a_column_named_id_is_the_subject_unless_it_numbers_the_rows(folder, ids, subjects):
    rows = "".join(f"{id_},2024-01-31T10:00:0{second}Z,1,2\n" for second, id_ in enumerate(ids))
    assert folder.fixes("id,time,lat,lon\n" + rows).subject.tolist() == subjects


def test_an_id_that_neither_repeats_nor_counts_is_asked_about(folder):
    with pytest.raises(InputError, match="never repeats"):
        folder.fixes("id,time,lat,lon\n" + "".join(f"x{row},{1706695200 + row},1,2\n" for row in range(99)))


def test_subjects_stay_text(folder):
    names = ["007", "1e5", "NA", "null", "=1+1", "a';--"]
    assert folder.fixes(HEADER + "".join(ROWS[0].replace("007", name) for name in names)).subject.tolist() == names


def test_text_in_another_encoding_asks_for_the_setting(folder):
    text = PLAIN.replace("007", "沪A1").encode("gb18030")
    with pytest.raises(InputError, match=r"input\.encoding"):
        folder.fixes(text)
    assert set(folder.fixes(text, encoding="gb18030").subject) == {"沪A1"}


def test_optional_values_and_their_units(folder):
    header = "time,lat,lon,Speed (km/h),occupied,HDOP,sats,accuracy,trip_id,Status\n"
    fixes = folder.fixes(header + "1706695200,1,2, 36,1,99.99,0,5 m,01,0\n1706695201,1,2,?,2,,7(9),n/a,,1\n")
    values = fixes[["speed_mps", "occupied", "hdop", "satellites", "accuracy_m", "trip"]]
    assert values.iloc[0].tolist() == [10, True, pytest.approx(99.99), 0, 5, "01"]
    assert values.iloc[1].dropna().to_dict() == {"satellites": 7}
    assert problems(fixes) == {}


def test_a_speed_of_unknown_unit_is_left_unread(folder):
    assert folder.fixes("time,lat,lon,speed\n1706695200,1,2,36\n").speed_mps.isna().all()


def test_decimal_commas_in_a_comma_file_are_not_misread(folder):
    with pytest.raises(InputError, match="line 2 has more or fewer values"):
        folder.fixes(PLAIN.replace(".", ","))


def test_a_line_cut_in_its_position_is_no_fix(folder):
    fixes = folder.fixes("time,lat,lon,hdop,note\n1706695200,1.25,2.25,1,x\n1706695201,1.25,2.25,1\n1706695202,1.25,2.")
    assert problems(fixes) == {4: "wrong_field_count"}


def test_a_large_file_is_not_refused_for_opening_with_records_that_do_not_parse(folder, small_chunks):
    fixes = folder.fixes(HEADER + "007,,48.2,-16.4\n" * 100 + "".join(ROWS))
    assert (seen(fixes), set(problems(fixes).values())) == (READ, {"no_time"})


def test_a_large_file_is_refused_if_none_of_its_records_parses(folder, small_chunks):
    with pytest.raises(InputError, match="line 2 has no time"):
        folder.fixes(HEADER + "007,,48.2,-16.4\n" * 100)


def test_a_large_file_is_not_refused_for_a_short_stretch_that_needs_a_setting(folder, small_chunks):
    zoned = ["2024-01-31 10:00Z"] * 100
    assert list(problems(folder.fixes(timed(*zoned, *["2024-01-31 10:00"] * 4))).values()) == ["no_zone"] * 4
    with pytest.raises(InputError, match=r"line 102 .*input\.timezone"):
        folder.fixes(timed(*zoned, *["2024-01-31 10:00"] * 10))


def test_a_line_past_the_limit_is_refused(folder):
    with pytest.raises(InputError, match="line of more than"):
        folder.fixes(PLAIN + "x" * 2_100_000)


GOOD = "a,2024-01-31T10:00:00Z,1,2,"
LINES = {
    GOOD: None,
    GOOD + '"two\nlines"': None,
    GOOD + '"a, ""b"""': None,
    GOOD + "x,,": None,
    GOOD + "x,y": "wrong_field_count",
    "a,2024-01": "wrong_field_count",
    'a,"2024-01': "wrong_field_count",
    "a,2024-02-30T10:00:00Z,1,2,": "bad_time",
    "a,,1,2,": "no_time",
    ",,,,remark": "no_time",
    "a,2024-01-31T10:00:00Z,inf,2,": "bad_position",
    "a,2024-01-31T10:00:00Z,1E,2N,": "bad_position",
    "a,2024-01-31T10:00:00Z,,2,": "no_position",
    " ,2024-01-31T10:00:00Z,1,2,": "no_subject",
    "": "not a record",
    ",,,,": "not a record",
}


@given(st.lists(st.lists(st.sampled_from(list(LINES)), max_size=30), min_size=2, max_size=2))
@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_every_record_is_read_once_with_its_true_line(folder, small_chunks, files):
    expected = []
    for number, lines in enumerate(files):
        text = "subject,time,lat,lon,note\n"
        for line in [GOOD, *lines]:
            if LINES[line] != "not a record":
                expected.append((f"{number}.csv", text.count("\n") + 1, LINES[line] or ""))
            text += line + "\n"
        folder.put(f"{number}.csv", text)
    fixes = folder.fixes()
    assert list(zip(fixes.file.str[-5:], fixes.line, fixes.problem.fillna(""), strict=True)) == expected
