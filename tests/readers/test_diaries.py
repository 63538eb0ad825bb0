from datetime import date, datetime, time

import pandas as pd
import pytest

from tests.readers.samples import problems, utc, workbook
from tripmill.readers import map_modes

OVERNIGHT = {
    "whole times": "subject,started_at,finished_at,mode\n7,2024-01-31 23:30,2024-02-01 00:00,Bus",
    "one date": "Person ID,Date,Start time,End time,Travel mode\n7,31/01/2024,23:30,0:00,bus.",
    "two dates": "user,start_date,start_time,end_date,end_time,mode\n7,2024-01-31,23:30,2024-02-01,00:00,coach",
    "no colons": "pid,date,depart,arrive,mode\n7,20240131,2330,000,bus",
    "a duration": "subject,start,duration (min),mode\n7,2024-01-31 23:30,30,bus",
    "places as start and end": "subject,start,end,departure,arrival,mode\n7,A,B,2024-01-31 23:30,2024-02-01 00:00,bus",
    "Chinese": "用户编号,出发时间,到达时间,出行方式\n7,2024/1/31 23:30,2024/2/1 0:00,公交车",
    "cells of times": [
        ["subject", "start", "end", "mode"],
        [7, datetime(2024, 1, 31, 23, 30), date(2024, 2, 1), "bus"],
    ],
    "cells of clocks": [
        ["subject", "date", "start", "end", "mode"],
        [7, date(2024, 1, 31), time(23, 30), time(), "bus"],
    ],
}


@pytest.mark.parametrize("way", OVERNIGHT)
def test_the_same_leg_however_it_is_written(folder, way):
    content = OVERNIGHT[way]
    diary = folder.diary(content) if isinstance(content, str) else folder.diary(workbook(legs=content), "diary.xlsx")
    assert utc([*diary.started_at, *diary.finished_at]) == ["2024-01-31 23:30:00", "2024-02-01 00:00:00"]
    assert diary[["subject", "mode", "kind"]].to_numpy().tolist() == [["7", "bus", "leg"]]


def test_a_mode_word_is_kept_beside_its_mode(folder):
    rows = "".join(f"2024-01-31 10:00,2024-01-31 11:00,{word}\n" for word in ("Light-Rail", "stop", "camel", "3", ""))
    diary = folder.diary("start,end,mode\n" + rows, modes={"3": "bus"}).fillna({"mode": "", "reported_mode": ""})
    assert diary[["reported_mode", "mode", "kind"]].to_numpy().tolist() == [
        ["Light-Rail", "rail", "leg"],
        ["stop", "", "stay"],
        ["camel", "", "leg"],
        ["3", "bus", "leg"],
        ["", "", "leg"],
    ]


@pytest.mark.parametrize("header", ["start,end", "arrival,departure"])
def test_a_diary_of_places_is_one_of_stays(folder, header):
    diary = folder.diary(f"{header},activity,lat,lon\n2024-01-31 10:00,2024-01-31 11:00,work,48.2,16.4")
    assert diary[["kind", "purpose", "lat", "lon"]].to_numpy().tolist() == [["stay", "work", 48.2, 16.4]]
    assert utc(diary.finished_at) == ["2024-01-31 11:00:00"]


def test_a_leg_through_the_repeated_hour_keeps_its_duration(folder):
    diary = folder.diary("start,end,mode\n2024-10-27 02:50,2024-10-27 02:10,bus", timezone="Europe/Berlin")
    assert (diary.finished_at - diary.started_at).tolist() == [pd.Timedelta("20min")]


def test_a_row_with_a_bad_time_is_kept_with_its_problem(folder):
    rows = "2024-01-31 10:00,2024-01-31 11:00\n2024-01-31 12:00,noon,bus\n2024-01-31 13:00,,bus\n"
    assert problems(folder.diary("start,end,mode\n" + rows)) == {3: "bad_time", 4: "no_time"}


def test_mode_words_map_in_any_case():
    assert map_modes(pd.Series(["TAXI", "地铁", "camel", "stay", None])).fillna("").tolist() == [
        "car",
        "rail",
        "",
        "",
        "",
    ]
