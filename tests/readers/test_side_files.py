from datetime import date, datetime

import pandas as pd
import pytest

from tests.readers.samples import utc, workbook
from tripmill.errors import InputError
from tripmill.readers.side_files import BadLines, read_side_file
from tripmill.readers.survey_files import read_corrections, read_places, read_subjects, read_verdicts, read_weights
from tripmill.settings.input import InputSettings

BERLIN = InputSettings(timezone="Europe/Berlin")
CORRECTIONS = "subject,started_at,finished_at,action,value,lat,lon\n"


def read(reader, folder, content, *arguments):
    """What a reader makes of a file, and the reason for each line that it sets aside."""
    bad_lines = BadLines()
    path = folder.put("side.xlsx" if content[:2] == b"PK" else "side.csv", content)
    return reader(path, *arguments, bad_lines=bad_lines), bad_lines.reasons


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffVerdicts\n\nTrip ID;Verdict;note;who;when\n007; Detour ;;ann;2024-05-08\n;;\n"NA";honest;"a; b"\n',
        workbook(
            notes=[["Read me"]] * 9,
            data=[["Verdicts"], [], ["TripID", "verdict", "note"], ["007", "detour"], [], ["NA", "honest", "a; b"]],
        ),
    ],
    ids=["text", "workbook"],
)
def test_a_side_file_is_read_by_line_below_its_titles(folder, content):
    verdicts, bad = read(read_verdicts, folder, content)
    assert (verdicts.fillna("").to_numpy().tolist(), bad) == (
        [[4, "007", "detour", ""], [6, "NA", "honest", "a; b"]],
        {},
    )


@pytest.mark.parametrize(
    ("lines", "weights", "bad_lines"),
    [
        ("subject;weight\na;1,5\nb;1.250\nc;1 000,25", [1.5, 1250, 1000.25], []),
        ("subject,weight\na,1\nb,#DIV/0!\nc,2\nTotal,3", [1, 2], [3]),
        ("subject;weight\na;1,250\nb;2", [1.25, 2], []),
        ('subject,weight\na,"1,250"\nb,0.5', [1250, 0.5], []),
        ('subject,weight\na,"1,250"\nb,2', [2], [2]),
        ("subject,weight\na,1,5\nb,NaN\nc,n/a\nd,inf\ne,2 kg\nf,1.250", [1.25], [2, 3, 4, 5, 6]),
        ("Person ID\tWeight\tnote\na\t2\nPerson ID\tWeight\tnote\nb\t3\tx", [2, 3], []),
    ],
)
def test_a_number_is_read_by_its_columns_decimal_mark_or_its_line_is_named(folder, lines, weights, bad_lines):
    found, bad = read(read_weights, folder, lines)
    assert (found.tolist(), sorted(bad)) == (weights, bad_lines)


@pytest.mark.parametrize(
    "day", ["2024-05-07", "2024/05/07", "7 May 2024", "45419", "2024-05-07 00:00:00", "07.05.2024"]
)
def test_a_day_is_excluded_by_its_date_however_that_is_written(folder, day):
    settling = "a,2024-05-20 09:00,20.05.2024 10:00,add_stop\n"
    rows, bad = read(read_corrections, folder, f"{CORRECTIONS}a,{day},NA,exclude_day,NA,NaN,n/a\n{settling}", BERLIN)
    assert (rows.day[0], bad) == (pd.Timestamp("2024-05-07"), {})


def test_a_date_is_never_taken_for_midnight(folder):
    header = CORRECTIONS.strip().split(",")
    lines = [
        ["a", date(2024, 5, 7), None, "exclude_day"],
        ["a", date(2024, 5, 7), None, "remove_stop"],
        ["a", 45419, None, "remove_stop"],
        ["a", 45419.41666667, datetime(2024, 5, 7, 11), "add_stop", None, "48°12'N", "11,5"],
        ["a", "2024-05-08T00:00", None, "remove_stop"],
    ]
    rows, bad = read(read_corrections, folder, workbook(data=[header, *lines]), BERLIN)
    assert utc(rows.started_at[1:]) == ["2024-05-07 08:00:00", "2024-05-07 22:00:00"]
    assert (rows.day[0], rows.lat[1], rows.lon[1]) == (pd.Timestamp("2024-05-07"), 48.2, 11.5)
    assert list(bad) == [3, 4]
    assert "no time of day" in bad[3]


@pytest.mark.parametrize(("time", "setting"), [("2024-01-31 10:00", "timezone"), ("03/04/2024 10:00Z", "date_order")])
def test_a_side_files_times_are_never_guessed(folder, time, setting):
    with pytest.raises(InputError, match=rf"a\.csv: line 2: .*{setting}"):
        read_corrections(folder.put("a.csv", f"{CORRECTIONS}a,{time},,remove_stop"))


def test_a_time_tells_whether_it_was_typed_to_the_minute(folder):
    typed = ["2024-05-07 10:00", "2024-05-07T10:00+02:00", "45419.41666667", "2024-05-07 10:00:00", "1715076000"]
    file = read_side_file(folder.put("a.csv", "at\n" + "\n".join(typed)), BadLines(), ["at"])
    [times] = file.times(["at"], "UTC", None, whole_days=pd.Series(False, file.text.index))
    assert times.is_to_the_minute.tolist() == [True, True, True, False, False]


def test_who_and_when_make_no_difference_to_corrections(folder):
    line = "a,2024-05-07 10:00,,set_mode,bus,,"
    plain, _ = read(read_corrections, folder, CORRECTIONS + line, BERLIN)
    signed = f"user,time,{CORRECTIONS}José,today,{line}\nBo,2024-06-01,{line}\n".encode("cp1252")
    rows, bad = read(read_corrections, folder, signed, BERLIN)
    pd.testing.assert_frame_equal(rows, plain.assign(line=3))  # of two equal lines, the later is kept
    assert not bad


def test_a_line_with_an_open_quote_or_in_another_encoding_is_named_and_the_others_stand(folder):
    lines = 'trip_id,verdict,note\n1,detour,"open\n2,honest,5"\n3,honest,"two\nlines"\n'
    lines += '4,honest,café\n5,unsure,"open\n6,detour'
    verdicts, bad = read(read_verdicts, folder, lines.encode("cp1252"))
    assert verdicts.trip_id.tolist() == ["2", "3", "6"]
    assert verdicts.note.tolist()[:2] == ['5"', "two lines"]
    assert {line: reason[:12] for line, reason in bad.items()} == {
        2: "it opens a q",
        7: "it opens a q",
        6: "it is not in",
    }


def test_a_person_file_has_numbers_where_a_whole_column_does(folder):
    lines = "Person;weight;income;country;line\n007;1,5;1.200,50;NA;1\n008;n/a;n/a;DE;2\n009;heavy;3;DE;3\n"
    rows, bad = read(read_subjects, folder, lines)
    assert rows.fillna("").to_numpy().tolist() == [["007", "1.5", "1200.50", "NA", "1"], ["008", "", "", "DE", "2"]]
    assert list(bad) == [4]


def test_a_person_file_s_groups_do_not_depend_on_case(folder):
    rows, _ = read(read_subjects, folder, "subject,area,remark\na,SUBURB,\nb,suburb,\nA,suburb,\nc,,\nd,Town,\n")
    assert rows.area.fillna("").tolist() == ["suburb", "suburb", "suburb", "", "Town"]
    assert rows.subject.tolist() == ["a", "b", "A", "c", "d"]


def test_a_list_of_places_has_positions_as_tracks_do(folder):
    lines = "Name;Latitude;Longitude\nHafen;53,5;9°54'E\nnowhere;n/a;NaN\nlost;north;2\n"
    places, bad = read(read_places, folder, lines)
    assert places.dropna().to_numpy().tolist() == [["Hafen", 53.5, 9.9]]
    assert list(bad) == [4]


@pytest.mark.parametrize("content", ["", "a,b\n1,2\n", b"\x00\x01\xff"])
def test_a_file_without_the_header_is_told_which_to_write(folder, content):
    with pytest.raises(InputError, match="begin it with the line subject, weight, and save it as utf-8"):
        read(read_weights, folder, content)
