"""`tripmill demo`: simulate a town, run its people and its taxis, and score the results against the truth."""

from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

from tripmill.errors import TripmillError, UsageError
from tripmill.flows.launch import launch, session
from tripmill.project import Project

_HEAD = "# Made by `tripmill demo`. The pipeline never reads the folder truth.\n"
_DIARISTS = 5  # of ten people; modes are scored on the others, from whom nothing was learned


def demo(directory: Path) -> str:
    """Make the two projects unless they are there, run them, and say how they did."""
    directory = directory.expanduser().resolve()
    lines = []
    is_new = not (directory / "people").exists()
    with session(checks=is_new, trains=is_new):
        from tripmill.tasks.failures import RunFailed

        for name, write, score in (("people", _write_people, _score_people), ("taxis", _write_taxis, _score_taxis)):
            project = _project(directory / name, write)
            try:
                report = launch(project).report
            except RunFailed as failure:
                raise TripmillError(f"the demo's run on {name} failed: {failure.explain}") from None
            lines += ["", _cached_scores(project, score), f"  Report: {report}"]
    return "\n".join(lines)


def _project(folder: Path, write: Callable[[Path], str]) -> Project:
    """The project appears whole or not at all, and a folder that the demo did not make is left alone."""
    project = Project(folder)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Project(Path(scratch, folder.name))
            (draft.folder / "truth").mkdir(parents=True)
            draft.settings_file.write_text(_HEAD + write(draft.folder), "utf-8")
            draft.folder.rename(folder)
    if not (project.settings_file.is_file() and project.settings_file.read_text("utf-8").startswith(_HEAD)):
        raise UsageError(f"{folder} exists, and the demo did not make it; give `tripmill demo` another folder")
    return project


def _cached_scores(project: Project, score: Callable[[Project], str]) -> str:
    """The same stages and inputs give the same tables, so they are scored once."""
    from tripmill.flows.graph import GRAPH

    key = blake2b(str([stage.version for stage in GRAPH.stages]).encode(), digest_size=8)
    for file in sorted(file for kind in ("toml", "csv", "graphml") for file in project.folder.glob(f"*.{kind}")):
        key.update(file.read_bytes())
    kept = project.cache / f"scores-{key.hexdigest()}.txt"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(score(project), "utf-8")
    return kept.read_text("utf-8")


def _write_people(folder: Path) -> str:
    from tripmill.simulator import make_town, simulate_people
    from tripmill.simulator.survey_files import person_file, zones_as_geojson

    people = simulate_people(make_town())
    person_file(people).to_csv(folder / "persons.csv", index=False)
    (folder / "zones.geojson").write_text(zones_as_geojson(people), "utf-8")
    people.fixes.to_csv(folder / "gps.csv", index=False)
    diarists = people.fixes.subject.unique()[:_DIARISTS]
    people.diary[people.diary.subject.isin(diarists)].to_csv(folder / "diary.csv", index=False)
    for name in ("stops", "legs", "anchors"):
        getattr(people, name).to_parquet(folder / "truth" / f"{name}.parquet")
    inputs = '[input]\ngps = ["gps.csv"]\ndiary = ["diary.csv"]\n'
    return f'profile = "people"\n\n{inputs}\n[subjects]\npath = "persons.csv"\n'


def _write_taxis(folder: Path) -> str:
    from tripmill.simulator import make_town, simulate_taxis

    town = make_town()
    town.save_graphml(folder / "roads.graphml")
    taxis = simulate_taxis(town)
    taxis.fixes.to_csv(folder / "gps.csv", index=False)
    taxis.rides.to_parquet(folder / "truth" / "rides.parquet")
    return 'profile = "fleet"\n\n[input]\ngps = ["gps.csv"]\n\n[roads]\npath = "roads.graphml"\n'


def _score_people(project: Project) -> str:
    import pandas as pd

    from tripmill.simulator.scores import score_anchors, score_modes, score_stops
    from tripmill.warehouse import reading

    with reading(project) as tables:
        found = {name: tables.read(name) for name in ("fixes", "diary", "stops", "trips", "legs", "anchors")}
    true = {
        name: pd.read_parquet(project.folder / "truth" / f"{name}.parquet") for name in ("stops", "legs", "anchors")
    }
    fixes = found["fixes"]
    stops = score_stops(found["stops"], fixes, true["stops"], true["legs"])
    undiaried_legs = true["legs"][~true["legs"].subject.isin(found["diary"].subject)]
    modes = score_modes(found["legs"], undiaried_legs)
    anchors = score_anchors(found["anchors"], true["anchors"])
    counts = f"{len(fixes):,} fixes -> {len(found['stops'])} stops, {len(found['trips'])} trips"
    return (
        f"People: {fixes.subject.nunique()} people, {counts}\n"
        f"  Stops: F1 {stops['f1']:.2f} on {stops['true']:.0f} true stops of 5 minutes or more\n"
        f"  Modes: accuracy {modes['accuracy']:.2f} on the {modes['labels']:.0f} legs of those who kept no diary\n"
        f"  Homes and workplaces: {anchors} of {len(true['anchors'])} found"
    )


def _score_taxis(project: Project) -> str:
    import pandas as pd

    from tripmill.detours.evaluation import agreement
    from tripmill.simulator.scores import verdicts_on
    from tripmill.warehouse import reading

    with reading(project) as tables:
        fixes = tables.count("fixes")
        routes = tables.count("routes")
        anomalies = tables.read("anomalies")
    rides = verdicts_on(pd.read_parquet(project.folder / "truth" / "rides.parquet"), anomalies)
    cases = anomalies.is_detour.sum()
    detours = rides.kind == "detour"
    doubling_back = (detours & (rides.reason == "multi_stop")).sum()
    odd = rides[~rides.kind.isin(["detour", "direct"])]
    precision, recall, _ = agreement(rides.is_detour, detours).values()
    return (
        f"Taxis: {rides.subject.nunique()} taxis, {fixes:,} fixes -> {routes} routes, {cases} cases\n"
        f"  Detours: precision {precision:.2f}, recall {recall:.2f} on {detours.sum()} true detours"
        f" ({doubling_back} more double back, and are listed as rides with several stops)\n"
        f"  Honest oddities (jams, stray fixes, round trips, errands): {odd.is_detour.sum()} of {len(odd)} accused"
    )
