"""A night costs what its new data costs, and any series of nights agrees with a rebuild."""

import numpy as np
import pandas as pd
import pytest

from tests.projects import assert_same_results

NIGHTS = 3


def split(rows, how, rng):
    """The night on which each row arrives."""
    if how == "scattered":
        return rng.integers(NIGHTS, size=len(rows))
    progress = rows.groupby("subject").cumcount() / rows.groupby("subject").subject.transform("size")
    subject, names = pd.factorize(rows.subject)
    cuts = rng.random((len(names), 2 * NIGHTS - 1 if how == "interleaved" else NIGHTS - 1))
    return (progress.to_numpy()[:, None] > cuts[subject]).sum(axis=1) % NIGHTS


def check_split(profile, how, seed, prepare, loaded, inputs):
    rng, project = np.random.default_rng(seed), prepare(profile)
    nights = {role: split(rows, how, rng) for role, rows in inputs[profile].items()}
    order = range(NIGHTS) if how == "in order" else rng.permutation(NIGHTS)
    for night in order:
        for role, rows in inputs[profile].items():
            project.put(f"{role}/night-{night}.csv", rows[nights[role] == night])
        project.run("run.batch_fixes=5000", retrain=night == order[-1])
    assert_same_results(project.results(), loaded(profile).results())


@pytest.mark.parametrize(
    ("profile", "how", "seed"),
    [
        ("people", "interleaved", 2),
        ("fleet", "scattered", 4),
        pytest.param("people", "in order", 1, marks=pytest.mark.slow),
        pytest.param("fleet", "shuffled", 3, marks=pytest.mark.slow),
    ],
)
def test_any_split_into_nights_gives_the_tables_of_one_load(profile, how, seed, prepare, loaded, inputs):
    check_split(profile, how, seed, prepare, loaded, inputs)


def test_a_small_night_touches_little_keeps_its_models_and_agrees_with_recomputing(prepare, inputs):
    project, fixes = prepare("fleet"), inputs["fleet"]["gps"]
    late = fixes.time > fixes.time.quantile(0.93)
    project.put("gps/latest.csv", fixes[~late])
    project.run()
    first = project.metrics()
    project.put("gps/latest.csv", fixes[late])  # overwritten, as loggers do
    project.run()
    assert len(project.table("raw_fixes")) == len(fixes)
    assert project.table("models").equals(project.table("models", run=1))
    assert 0 < project.metrics()["anomalies.rows"] < first["anomalies.rows"] / 3
    project.run(start="clean")
    assert_same_results(project.results(), project.results(run=2))


def test_a_night_of_one_diarist_tabulates_no_one_else_and_agrees_with_recomputing(prepare, inputs):
    project, fixes, diary = prepare("people"), inputs["people"]["gps"], inputs["people"]["diary"]
    diarist = diary.subject.iloc[0]
    late = (fixes.subject == diarist) & (fixes.time > fixes.time.quantile(0.8))
    project.put("gps/first.csv", fixes[~late])
    project.put("diary/all.csv", diary)
    project.run()
    project.put("gps/late.csv", fixes[late])
    project.run()
    assert project.metrics()["survey.rows"] == (project.table("days").subject == diarist).sum()
    assert 0 < project.metrics()["diarists.rows"] < (project.table("diarist_slots").subject == diarist).sum()
    project.run(start="diarists")
    assert_same_results(project.results(), project.results(run=2))


def test_nothing_new_recomputes_nothing_even_when_a_file_has_left(loaded):
    project = loaded("people")
    (project.folder / "gps/all.csv").unlink()
    project.run()
    outcomes = project.outcomes()
    assert {stage for stage, outcome in outcomes.items() if outcome not in ("reused", "skipped")} == set()
    assert_same_results(project.results(), project.results(run=1))
    figures = project.table("metrics").query("name not in ('seconds', 'rows') and stage not in ('audit', 'publish')")
    assert (figures.groupby(["stage", "name"]).run_id.count() == 2).all()


def test_a_changed_setting_recomputes_only_what_depends_on_it_and_the_earlier_run_reads_back(loaded):
    project = loaded("fleet")
    before = project.results()
    project.run("trips.min_fare_m=2500")
    outcomes = project.outcomes()
    assert {outcomes[stage] for stage in ("ingest", "roads", "clean", "stops")} == {"reused"}
    assert outcomes["trips"] == "computed"
    assert not project.table("trips").equals(project.table("trips", run=1))
    assert_same_results(project.results(run=1), before)
    project.run()
    assert_same_results(project.results(), before)
