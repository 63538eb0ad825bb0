import pandas as pd
import pytest

from tests.readers.samples import HEADER, problems, timed, utc
from tripmill.errors import InputError

SAME_INSTANT = [
    "2024-01-31T14:05:09Z",
    "2024-01-31 16:05:09+02:00",
    "2024-01-31T19:35:09.000000000+0530",
    "2024-01-31 09:05:09 -05",
    "2024-01-31 14:05:09 UTC",
    "20240131T140509Z",
    "Wed, 31 Jan 2024 14:05:09 GMT",
    "1706709909",
    "1706709909.0",
    "1706709909000",
    "1706709909000000",
    "1706709909000000000",
]
IN_SHANGHAI = [
    "2024-01-31 22:05:09",
    "2024/1/31 22:05:09",
    "31/01/2024 22:05:09",
    "31.01.2024 22:05:09",
    "1/31/2024 10:05:09 PM",
    "January 31st, 2024, 10:05:09 p.m.",
    "31-Jan-24 22:05:09",
    "2024年1月31日 下午10:05:09",
    "20240131220509",
    "45322.920243055556",
]


@pytest.mark.parametrize("written", SAME_INSTANT + IN_SHANGHAI)
def test_one_instant_however_it_is_written(folder, written):
    assert utc(folder.fixes(timed(written), timezone="Asia/Shanghai").time) == ["2024-01-31 14:05:09"]


def test_times_with_a_zone_need_no_setting_even_when_mixed(folder):
    assert set(utc(folder.fixes(timed(*SAME_INSTANT)).time)) == {"2024-01-31 14:05:09"}


@pytest.mark.parametrize("written", IN_SHANGHAI)
def test_a_time_with_no_zone_asks_for_one(folder, written):
    with pytest.raises(InputError, match=r"gps\.csv: line 2 .*input\.timezone"):
        folder.fixes(timed(written))


def test_a_header_may_give_the_zone(folder):
    text = "Local time,Time (UTC),lat,lon\n2024-01-31 11:00,2024-01-31 10:00,1,2\n"
    assert utc(folder.fixes(text, timezone="Asia/Tokyo").time) == ["2024-01-31 10:00:00"]


def test_fractions_noon_and_midnight(folder):
    fixes = folder.fixes(timed("1/31/2024 12:00:00.25 AM", "1/31/2024 12:30 PM", "1/31/2024 24:00"), timezone="UTC")
    assert utc(fixes.time) == ["2024-01-31 00:00:00.250000", "2024-01-31 12:30:00", "2024-02-01 00:00:00"]


@pytest.mark.parametrize("times", [["2024-01-31"], ["10:00:00"], ["45000", "45001"], ["100.1234", "45000.1234"], ["?"]])
def test_dates_alone_and_elapsed_seconds_are_no_times(folder, times):
    with pytest.raises(InputError, match="time that cannot be read"):
        folder.fixes(timed(*times), timezone="UTC")


@pytest.mark.parametrize(
    "dates", [["03/04/2024"], ["03/04/24"], ["31/01/24"], ["13/01/2024", "01/13/2024"]], ids=" ".join
)
def test_a_date_that_reads_two_ways_asks_for_the_order(folder, dates):
    with pytest.raises(InputError, match=r"gps\.csv: line 2 .*input\.date_order"):
        folder.fixes(timed(*(f"{date} 10:00" for date in dates)), timezone="UTC")


@pytest.mark.parametrize(
    ("order", "day"), [("day_first", "2005-04-03"), ("month_first", "2005-03-04"), ("year_first", "2003-04-05")]
)
def test_a_declared_order_is_followed(folder, order, day):
    assert utc(folder.fixes(timed("03/04/05 10:00"), timezone="UTC", date_order=order).time) == [f"{day} 10:00:00"]


def test_each_files_own_dates_settle_its_order(folder):
    folder.put("a.csv", timed("03/04/2024 10:00", "13/04/2024 10:00"))
    folder.put("b.csv", timed("03/04/2024 10:00", "03/13/2024 10:00"))
    assert folder.fixes(timezone="UTC").time.dt.month.tolist() == [4, 4, 3, 3]


def test_the_last_date_of_a_huge_file_settles_its_first(folder, small_chunks):
    fixes = folder.fixes(timed(*["03/04/2024 10:00"] * 50, "13/04/2024 10:00"), timezone="UTC")
    assert fixes.time.dt.month.tolist() == [4] * 51


def on_the_clock(instants, zone):
    return instants.tz_convert(zone).tz_localize(None).astype(str)


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Europe/Berlin", "2024-03-30 22:00Z"),
        ("Europe/Berlin", "2024-10-26 22:00Z"),
        ("Europe/Dublin", "2024-10-26 22:00Z"),
        ("Australia/Lord_Howe", "2024-04-06 12:00Z"),
    ],
)
def test_order_and_durations_survive_a_clock_change(folder, small_chunks, zone, start, step):
    instants = pd.date_range(start, periods=40, freq="7min")[::step]
    rows = "".join(f"{subject},{time},1,2\n" for time in on_the_clock(instants, zone) for subject in "ab")
    assert utc(folder.fixes(HEADER + rows, timezone=zone).time) == utc(instants.repeat(2))


@pytest.mark.parametrize("start", ["2024-10-26 23:50Z", "2024-10-27 01:40Z"])
def test_a_track_with_one_end_in_the_repeated_hour_stays_unbroken(folder, start):
    instants = pd.date_range(start, periods=30, freq="min")
    fixes = folder.fixes(timed(*on_the_clock(instants, "Europe/Berlin")), timezone="Europe/Berlin")
    assert utc(fixes.time) == utc(instants)


def test_a_time_that_the_clocks_skipped_or_that_nothing_places_is_rejected(folder):
    fixes = folder.fixes(timed("2024-03-31 02:30", "2024-10-27 01:10", "2024-10-27 02:30"), timezone="Europe/Berlin")
    assert problems(fixes) == {2: "skipped_time", 4: "ambiguous_time"}
    assert utc(fixes.time) == [None, "2024-10-26 23:10:00", None]
