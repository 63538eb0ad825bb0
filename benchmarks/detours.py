"""Detours: accuracy beside PC-ATD and iBOAT, the paper's sweeps, two real fleets, and time beside matching."""

import time
from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
import pandas as pd

from benchmarks import odd
from benchmarks.harness import Bench, Table, fastest
from benchmarks.iboat import iboat_scores
from benchmarks.matching import read_fixes
from tripmill import Settings, detect_trips, learn_costs, match, read_roads, score_detours
from tripmill.geodesy import distances_m
from tripmill.roads import Roads

PRESETS = ("default", "published")
IBOAT_THRESHOLDS = (0.05, 0.15, 0.3, 0.45)
SCORE_TITLES = {
    "average_precision": "average precision",
    "f1": "F1",
    "jam_accused": "jams accused",
    "glitch_accused": "stray-fix rides accused",
}
CASE_TITLES = {
    "cases": "cases",
    "doubles_back_in_top": "share of the top 100 that double back",
    "usual_in_cases": "share of cases that are usual",
    "long_way_found": "share of long ways found",
}


class MatchedRides:
    """Some rides, matched once, on which costs are learned and detours scored on one thread."""

    def __init__(self, fixes: pd.DataFrame, roads: Roads, preset: str = "default") -> None:
        self.fixes = fixes
        self.roads = roads
        self.preset = preset
        self.trips = detect_trips(fixes, settings=self.settings())
        self.matched = self.match()

    def settings(self, **groups: dict) -> Settings:
        return Settings(profile="fleet", preset=self.preset, **groups)

    def match(self) -> SimpleNamespace:
        """Match on a map that is not yet costed, and build all three frames."""
        self.roads.derived.clear()
        found = match(self.fixes, self.roads, self.trips, self.settings(), threads=1)
        return SimpleNamespace(routes=found.routes, traversals=found.traversals, matched_fixes=found.matched_fixes)

    def judge(self, training_share: float = 1, **groups: dict) -> pd.DataFrame:
        """Learn costs from the first share of the traversals, and score every ride, with some settings changed."""
        self.roads.derived.clear()
        settings = self.settings(**groups)
        training_count = int(training_share * len(self.matched.traversals))
        training = SimpleNamespace(routes=self.matched.routes, traversals=self.matched.traversals[:training_count])
        costs = learn_costs(training, self.roads, settings)
        return score_detours(self.fixes, self.roads, self.trips, settings, matched=self.matched, costs=costs, threads=1)


def measure(bench: Bench) -> Iterator[Table]:
    fixes = read_fixes(bench.data / "detours/gps.csv.gz")
    roads = read_roads(bench.data / "detours/roads.osm.pbf")
    trials = {preset: MatchedRides(fixes, roads, preset) for preset in PRESETS}
    yield methods(bench, trials)
    yield sweeps(bench, trials)
    yield real_cabs(bench)
    yield real_day(bench)
    yield beside_matching(bench, trials["default"])


def scores(bench: Bench, result: object) -> dict[str, float]:
    figures = bench.score("anomalies", result, "detours")
    return {title: figures[name] for name, title in SCORE_TITLES.items()}


def methods(bench: Bench, trials: dict[str, MatchedRides]) -> Table:
    rows = [
        {"method": "tripmill", **scores(bench, bench.project("detours")), "seconds": fastest(trials["default"].judge)},
        {
            "method": "`preset=published`",
            **scores(bench, trials["published"].judge()),
            "seconds": fastest(trials["published"].judge),
        },
    ]
    started = time.perf_counter()
    found = iboat_scores(trials["default"].fixes).rename_axis("subject").reset_index(name="detour_score")
    seconds = time.perf_counter() - started
    by_threshold = [scores(bench, found.assign(is_detour=found.detour_score > cut)) for cut in IBOAT_THRESHOLDS]
    best_iboat = max(by_threshold, key=lambda row: row["F1"])
    return Table(
        "Detours beside the papers' methods",
        "The simulated rides of `detours`. Seconds are for training and scoring on one thread. iBOAT is our rendering "
        f"in plain Python, at the best of four thresholds; it finds other trips to compare with for "
        f"{found.detour_score.notna().mean():.0%} of the rides, and needs no matching.",
        [*rows, {"method": "iBOAT", **best_iboat, "seconds": seconds}],
    )


def sweeps(bench: Bench, trials: dict[str, MatchedRides]) -> Table:
    changes = {
        **{f"alpha {alpha}": {"costs": {"alpha": alpha}} for alpha in (0.1, 0.7, 0.8, 0.9, 1)},
        **{f"gamma {gamma}": {"detours": {"gamma": gamma}} for gamma in (1.2, 1.3, 1.4, 1.6)},
        **{f"trained on {share:.0%}": {"training_share": share} for share in (0.02, 0.1, 0.5)},
    }
    rows = []
    for name, change in changes.items():
        row = {"change": name}
        for preset, trial in trials.items():
            found = trial.judge(**change)
            row[f"{preset}: flagged"] = int(found.is_detour.sum())
            row[f"{preset}: F1"] = scores(bench, found)["F1"]
        rows.append(row)
    return Table("The paper's sweeps", "One change at a time from each preset, on `detours`.", rows)


def real_cabs(bench: Bench) -> Table:
    project = bench.project("sanfrancisco")
    fixes = bench.query(project, "SELECT subject, time, lat, lon FROM fixes")
    trips = bench.query(project, "FROM trips")
    judged_by = {
        "peers and the map": bench.query(
            project, "SELECT * EXCLUDE (driven_geometry, reference_geometry) FROM anomalies"
        ),
        "peers alone": score_detours(fixes, None, trips, Settings(profile="fleet")),
    }
    rows = []
    for name, found in judged_by.items():
        figures = bench.score("cases", found, "sanfrancisco")
        counts = {"judged": int(found.detour_score.count()), "`multi_stop`": int((found.reason == "multi_stop").sum())}
        rows.append({"judged by": name, **counts, **{title: figures[key] for key, title in CASE_TITLES.items()}})
    return Table(
        "San Francisco's cabs",
        "There are no verdicts, so the cases are set against kinds of ride that a rule tells apart: those that double "
        "back, those that go a usual distance, and long ways round. The thresholds were chosen with this set in view.",
        rows,
    )


def real_day(bench: Bench) -> Table:
    project = bench.project("shanghai")
    judged = bench.query(project, "FROM anomalies JOIN trips USING (trip_id) WHERE detour_score IS NOT NULL")
    ends = [np.array(judged[column]) for column in ("origin_lat", "origin_lon", "destination_lat", "destination_lon")]
    straight = judged[judged.distance_m < 1.2 * distances_m(*ends)]
    own = metrics(bench, project)
    paper = metrics(bench, bench.project("shanghai", "preset=published"))
    figures = {
        "trips judged": len(judged),
        "of those, by their peers alone": int((judged.basis == "peers").sum()),
        "of those, flagged %": 100 * own["anomalies.flagged_share"],
        "nearly straight trips judged": len(straight),
        "of those nearly straight, flagged %": 100 * straight.is_detour.mean(),
        "held-out error of trip times with learned costs, s": own["evaluate.costs_held_out_learned_error_s"],
        "with the map's road-class speeds, s": own["evaluate.costs_held_out_road_class_error_s"],
        "with road-class speeds fitted to the day, s": own["evaluate.costs_held_out_fitted_road_class_error_s"],
        "`preset=published`, flagged % (paper: 15)": 100 * paper["anomalies.flagged_share"],
        "by distance alone, flagged % (paper: 24)": 100 * paper["anomalies.flagged_by_distance_share"],
    }
    return Table(
        "The Shanghai day",
        "Through `tripmill run`. A nearly straight track is under 1.2 times the distance between its ends.",
        [{"figure": name, "value": value} for name, value in figures.items()],
    )


def metrics(bench: Bench, project: object) -> pd.Series:
    return bench.query(project, "SELECT stage || '.' || name AS name, value FROM metrics").set_index("name").value


def beside_matching(bench: Bench, simulated: MatchedRides) -> Table:
    def row(name: str, fixes: int, match_s: float, judge_s: float) -> dict[str, object]:
        times = {"matching s": match_s, "training and scoring s": judge_s, "times matching": judge_s / match_s}
        return {"input": name, **times, "microseconds a fix": 1e6 * judge_s / fixes}

    rows = []
    for name in ("detours", "shanghai", "sanfrancisco"):
        project = bench.project(name)
        figures = metrics(bench, project)
        fix_count = bench.query(project, "SELECT count(*) FROM matched_fixes").squeeze()
        judge_s = figures["costs.seconds"] + figures["peers.seconds"] + figures["anomalies.seconds"]
        rows.append(row(f"`{name}`, stages of a run", fix_count, figures["match.seconds"], judge_s))
    grid = read_roads(odd.street_grid(bench.scratch / "grid.osm.pbf"))
    trials = {
        "`detours`, library": lambda: simulated,
        "Shanghai rides, library": lambda: MatchedRides(
            read_fixes(bench.data / "shanghai/rides.csv.gz"), simulated.roads
        ),
        "a million edges, library": lambda: MatchedRides(odd.grid_rides(20_000), grid),
    }
    for name, make in trials.items():
        trial = make()
        rows.append(row(name, len(trial.fixes), fastest(trial.match, 2), fastest(trial.judge, 2)))
    return Table(
        "Time beside matching",
        "The library runs on one thread, and each side costs the map anew. Fixes are those of trips.",
        rows,
    )
