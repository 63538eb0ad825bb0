import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.readers.samples import utc
from tripmill.readers import spools

ROLLOVER = pd.Timedelta(weeks=1024)
any_folder = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


def drive(start="2024-05-14 06:00", fixes=40, subject="a", lat=48.2):
    """A drive north at 10 m/s, with a fix every 10 s."""
    time = pd.date_range(start, periods=fixes, freq="10s", tz="UTC", unit="us")
    return pd.DataFrame({"subject": subject, "time": time, "lat": lat + 0.0009 * np.arange(fixes), "lon": 11.4})


def redated(fixes, dates):
    """The fixes with some rows moved to other dates, at the same time of day."""
    fixes = fixes.copy()
    for row, date in dates.items():
        fixes.loc[row, "time"] += pd.Timestamp(date, tz="UTC") - fixes.time[row].normalize()
    return fixes


def rolled(fixes, rows, cycles=1):
    fixes = fixes.copy()
    fixes.loc[fixes.index[rows], "time"] -= cycles * ROLLOVER
    return fixes


def joined(*parts):
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(params=["small file", "large file"])
def read(request, folder):
    """Read a frame as CSV, which is either parsed at once or cut into many chunks."""
    if request.param == "large file":
        request.getfixturevalue("small_chunks")
    return lambda fixes: folder.fixes(fixes.to_csv(index=False))


def strays(fixes):
    assert set(fixes.problem.dropna()) <= {"stray_date"}
    return fixes.index[fixes.problem.notna()].tolist()


@pytest.mark.parametrize("rows", [(0, 1, 2), (0, 20, 39), (19, 20, 21), (37, 38, 39), (39, 38, 0)])
def test_three_stray_dates_are_rejected_wherever_they_lie(read, rows):
    written = redated(drive(), dict(zip(rows, ["1970-01-01", "2004-03-01", "2099-12-31"], strict=True)))
    fixes = read(written)
    assert strays(fixes) == sorted(rows)
    assert utc(fixes.time) == utc(written.time)


@pytest.mark.parametrize("date", ["1970-01-01", "1980-01-06", "2000-01-01", "2038-01-19", "2080-01-06"])
def test_an_unset_clock_is_rejected_even_if_it_wrote_most_of_the_file(read, date):
    assert strays(read(joined(drive(date, 60), drive()))) == list(range(60))


@pytest.mark.parametrize("date", ["2023-05-14", "2025-05-14", "2015-01-01"])
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_nearer_date_is_stray_if_it_interrupts_a_track(read, date, step):
    fleet = joined(drive(), drive(subject="b", lat=50)).sort_values("time", kind="stable")[::step]
    written = redated(fleet.reset_index(drop=True), dict.fromkeys([10, 12, 51], date))
    assert strays(read(written)) == [10, 12, 51]


ROLLED_ROWS = {
    "first half": slice(0, 20),
    "second half": slice(20, 40),
    "middle": slice(10, 30),
    "every other fix": slice(0, 40, 2),
    "all but the middle": [*range(18), *range(22, 40)],
    "all but the last": slice(0, 39),
}


@pytest.mark.parametrize("part", ROLLED_ROWS)
@pytest.mark.parametrize("cycles", [1, 2, -1])
def test_a_rollover_is_undone_where_the_track_continues(read, part, cycles):
    fixes = read(rolled(drive(), ROLLED_ROWS[part], cycles))
    assert strays(fixes) == []
    assert utc(fixes.time) == utc(drive().time)


def test_a_rollover_is_undone_in_a_file_that_was_sorted_by_time(read):
    fixes = read(rolled(drive(), slice(20, 40)).sort_values("time"))
    assert sorted(utc(fixes.time)) == utc(drive().time)


def test_the_days_after_a_rollover_move_with_it_but_a_stray_date_near_them_does_not(read):
    true = joined(drive(), drive("2024-05-16 08:00"))
    fixes = read(joined(rolled(true, slice(20, 80)), drive("2004-07-01", 1)))
    assert strays(fixes) == [80]
    assert utc(fixes.time[:80]) == utc(true.time)


@pytest.mark.parametrize(
    "later",
    [drive("2024-05-14 06:07", lat=52), drive("2024-05-16 09:00"), drive("2024-05-14 06:07", subject="b")],
    ids=["far away", "days later", "another subject"],
)
def test_rolled_dates_are_rejected_where_no_track_continues(read, later):
    assert strays(read(rolled(joined(drive(), later), slice(40, 80)))) == list(range(40, 80))


def test_a_rollover_is_undone_in_an_archive_of_many_years(read):
    true = joined(drive("2011-03-01"), drive("2017-08-01"), drive())
    assert utc(read(rolled(true, slice(100, 120))).time) == utc(true.time)


KEPT = {
    "a whole file in 1970": drive("1970-01-01"),
    "a lone fix, fourteen years earlier": joined(drive("2010-06-01", 1), drive()),
    "a lone fix, years later": joined(drive("2008-10-23"), drive(fixes=1)),
    "an earlier study of other subjects": joined(drive("2002-06-01", subject="b"), drive()),
    "weeks of an earlier study": joined(*(drive(f"2002-06-{day}", 2) for day in range(10, 20)), drive()),
    "a log from before GPS": joined(*(drive(f"{year}-06-01", 3) for year in range(1975, 1990, 3))),
    "a fix a year": joined(*(drive(f"{year}-01-01", 1) for year in range(1995, 2025))),
    "a thin day between two drives of one day": joined(drive(), drive("2021-01-01", 2), drive("2024-05-14 17:00")),
}


@pytest.mark.parametrize("archive", KEPT)
def test_real_archives_lose_nothing(read, archive):
    fixes = read(KEPT[archive])
    assert strays(fixes) == []
    assert utc(fixes.time) == utc(KEPT[archive].time)


outings = st.tuples(st.integers(0, 17 * 365), st.sampled_from([1, 1, 2, 30]), st.sampled_from("ab"))


@given(st.lists(outings, min_size=1, max_size=6), st.sampled_from(["time", "subject", "chance"]), st.booleans())
@any_folder
def test_an_archive_with_any_pauses_loses_only_the_strays_that_are_added(read, outings, order, add_strays):
    start = pd.Timestamp("2007-04-01 09:00")
    archive = joined(*(drive(start + pd.Timedelta(days=day), fixes, subject) for day, fixes, subject in outings))
    added = joined(drive("1970-01-01", 2), drive("2099-01-01", 1))[: 3 * add_strays]
    written = joined(archive, added).assign(chance=np.random.default_rng(0).random(len(archive) + len(added)))
    fixes = read(written.sort_values([order, "time"]))
    assert sorted(utc(fixes.time[strays(fixes)])) == utc(added.time)
    assert sorted(utc(fixes.time)) == sorted(utc(written.time))


def test_each_file_is_judged_by_itself(folder):
    folder.put("a.csv", redated(drive(), {0: "2004-03-01"}).to_csv(index=False))
    folder.put("b.csv", drive("2004-03-01", 1).to_csv(index=False))
    folder.put("c.csv", rolled(drive(), slice(0, 20)).to_csv(index=False))
    fixes = folder.fixes()
    assert strays(fixes) == [0]
    assert utc(fixes.time[41:]) == utc(drive().time)


def test_a_stray_serial_number_does_not_cost_the_file(folder):
    serials = drive().assign(time=45426.25 + np.arange(40) / 8640)
    serials.loc[7, "time"] = 25569.25
    assert folder.fixes(serials.to_csv(index=False), timezone="UTC").problem.dropna().to_dict() == {7: "bad_time"}


def test_records_that_wait_on_disk_come_back_as_from_memory(folder, small_chunks, monkeypatch):
    night = drive("2024-10-26 22:30", 400).assign(time=pd.date_range("2024-10-26 20:00Z", periods=400, freq="min"))
    written = redated(night, {399: "1970-01-01"}).assign(trip="t", hdop=[None] * 200 + [1.5] * 200)
    local = written.assign(time=written.time.dt.tz_convert("Europe/Berlin").dt.tz_localize(None))
    folder.put("gps.csv", local.to_csv(index=False))
    from_disk = folder.ingested(timezone="Europe/Berlin")
    monkeypatch.setattr(spools, "MEMORY_BYTES", 10**9)
    pd.testing.assert_frame_equal(from_disk, folder.ingested(timezone="Europe/Berlin"))
    assert strays(from_disk) == [399]
    assert utc(from_disk.time) == utc(written.time)


def test_the_flow_rejects_stray_dates_and_undoes_a_rollover(project):
    project.put("gps/a.csv", redated(drive(fixes=120), {0: "1970-01-01", 60: "2004-03-01", 119: "2099-12-31"}))
    project.put("gps/b.csv", rolled(drive(fixes=120, subject="b", lat=50), slice(60, 120)))
    project.run()
    assert project.table("rejects").reason.tolist() == ["stray_date"] * 3
    assert project.table("fixes").subject.value_counts().to_dict() == {"a": 117, "b": 120}
    assert len(project.table("days")) == 2
    assert set(project.table("trips").started_at.dt.year) == {2024}
