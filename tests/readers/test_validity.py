import pytest

from tests.readers.samples import HEADER, PLAIN, READ, ROWS, problems, seen, timed, utc

NULL_ISLAND = "007,2024-01-31T09:00:00Z,0,0\n"
IMPOSSIBLE = {
    "007,2024-01-31T09:00:00Z,121.4,31.2\n": "bad_position",
    "007,2024-01-31T09:00:00Z,31.2,-180.5\n": "bad_position",
    "007,1899-12-31T23:59:59Z,1,2\n": "bad_time",
    "007,2200-01-01T00:00:00Z,0,0\n": "bad_time",
    NULL_ISLAND: "null_island",
}


def test_an_impossible_record_has_a_problem_and_keeps_its_values(folder):
    fixes = folder.fixes(HEADER + "".join(IMPOSSIBLE) + "".join(ROWS))
    assert list(problems(fixes).values()) == list(IMPOSSIBLE.values())
    assert fixes.lat.tolist()[:5] == [121.4, 31.2, 1, 0, 0]
    assert utc(fixes.time)[2:4] == ["1899-12-31 23:59:59", "2200-01-01 00:00:00"]
    assert seen(fixes) == READ


@pytest.mark.parametrize("line", IMPOSSIBLE)
def test_a_file_of_impossible_records_is_read_so_that_the_gate_can_judge_it(folder, line):
    assert problems(folder.fixes(HEADER + line * 2)) == {2: IMPOSSIBLE[line], 3: IMPOSSIBLE[line]}


@pytest.mark.parametrize("written", ["0001-01-01 00:00:00", "9999-12-31 23:59:59", "1/13/0001 12:00:00 AM"])
def test_the_first_and_last_local_time_that_a_database_has_are_bad_times(folder, written):
    assert problems(folder.fixes(timed(written, "2024-01-31 10:00:00"), timezone="America/Toronto")) == {2: "bad_time"}


def test_a_track_may_open_with_any_number_of_records_at_null_island(folder, small_chunks):
    assert seen(folder.fixes(PLAIN.replace(HEADER, HEADER + NULL_ISLAND * 100))) == READ


def test_the_gate_quarantines_a_file_at_null_island_and_keeps_its_records(project):
    project.put("gps/good.csv", PLAIN + "007,0001-01-01T00:00:00Z,1,2\n")
    project.put("gps/zeros.csv", HEADER + NULL_ISLAND * 3)
    project.run()
    assert "0, 0" in project.table("quarantine").set_index("file").reason["gps/zeros.csv"]
    assert project.table("rejects").reason.value_counts().to_dict() == {"quarantined": 3, "bad_time": 1}
