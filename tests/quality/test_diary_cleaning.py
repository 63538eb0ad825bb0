import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.quality.tracks import START
from tripmill import TripmillError
from tripmill.cleaning import REASONS, clean_diary
from tripmill.warehouse import TABLES


def legs(count=8):
    """Walks of ten minutes, one each hour."""
    started_at = START + pd.to_timedelta(range(count), unit="h")
    finished_at = started_at + pd.Timedelta(minutes=10)
    return pd.DataFrame({"subject": "ann", "started_at": started_at, "finished_at": finished_at, "mode": "walk"})


def test_each_faulty_row_has_its_reason():
    records = legs().assign(problem=None)
    records.loc[1, "problem"] = "quarantined"
    records.loc[2, "subject"] = None
    records.loc[3, "finished_at"] = pd.NaT
    records.loc[4, "finished_at"] = START
    records.loc[5] = records.loc[0]
    records.loc[6, "finished_at"] = records.started_at[6]
    diary, rejects = clean_diary(records)
    assert rejects.reason.to_dict() == {
        1: "quarantined",
        2: "no_subject",
        3: "no_time",
        4: "ends_before_start",
        5: "repeat",
    }
    assert set(rejects.reason) <= set(REASONS)
    assert diary.started_at.tolist() == records.started_at[[0, 6, 7]].tolist()


def test_a_row_is_no_repeat_of_a_rejected_one_or_of_one_that_differs():
    records = pd.concat([legs(1)] * 3).assign(problem=["quarantined", None, None], purpose=[None, None, "work"])
    diary, rejects = clean_diary(records)
    assert len(diary) == 2
    assert rejects.reason.tolist() == ["quarantined"]


@pytest.mark.parametrize("seed", range(3))
def test_the_first_copy_by_file_and_line_is_kept_in_any_order(seed):
    records = pd.concat([legs().assign(file=name, line=range(8)) for name in ("b.csv", "a.csv")])
    diary, rejects = clean_diary(records.sample(frac=1, random_state=seed))
    assert_frame_equal(diary, clean_diary(legs()).diary)
    assert rejects.file.tolist() == ["b.csv"] * 8


@pytest.mark.parametrize("count", [0, 3])
def test_three_columns_are_enough(count):
    diary, rejects = clean_diary(legs(count).drop(columns="mode").astype("str"))
    assert list(diary) == list(TABLES["diary"].names)
    assert diary.kind.tolist() == ["leg"] * count
    assert rejects.empty


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ("diary.csv", "must be a pandas frame"),
        (legs().drop(columns="finished_at"), "no column finished_at"),
        (legs().assign(started_at="early"), "started_at must hold times"),
        (legs().assign(started_at="2024-05-06 08:00"), "no zone"),
        (legs().assign(lat="north"), "lat must hold numbers"),
        (legs().assign(kind="Trip"), "kind must hold leg or stay"),
    ],
)
def test_a_wrong_argument_is_named(raw, message):
    with pytest.raises(TripmillError, match=message):
        clean_diary(raw)
