"""Legs and modes: accuracy, the paper's comparison of cuts, and speed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks import odd
from benchmarks.cities import LabelledSet, labelled_set
from benchmarks.harness import Bench, Table, fastest
from benchmarks.mode_calibration import fit
from tripmill import (
    Settings,
    clean_diary,
    detect_stops,
    detect_trips,
    infer_modes,
    read_diary,
    read_transit,
    train_modes,
)
from tripmill.modes import ModeModel
from tripmill.modes.labels import overlaps_any, usable_labels
from tripmill.modes.pieces import Cutter, TrackedTrips
from tripmill.modes.scores import score_legs
from tripmill.modes.steps import Steps, TripPieces
from tripmill.settings.modes import ModeSettings

SCORES = ("accuracy", "vehicle_accuracy", "vehicle_recall", "overconfidence", "sure_share", "change_f1")
SPARSE_S = 300


def measure(bench: Bench) -> Iterator[Table]:
    geolife = labelled_set(bench.data, "geolife")
    diary = clean_diary(read_diary(bench.data / "geolife/labelled.zip")).diary
    yield held_out_cities(bench)
    yield _with_diaries(bench, geolife, diary)
    yield _distances(bench)
    yield _cuts(geolife.fixes, geolife.tracked.stops, geolife.tracked.trips, diary)
    yield _speed(bench, geolife, diary)


def _legs_of_unseen_cities(data: Path, labelled: LabelledSet) -> pd.DataFrame:
    """The built-in model's legs, with each city's confidence calibrated on the other cities."""
    model = ModeModel.built_in(Settings().modes)
    by_city = labelled.pieces.groupby("city")
    return pd.concat([replace(model, calibration=fit(data, city)).legs(pieces) for city, pieces in by_city])


def _row(bench: Bench, name: str, method: str, legs: pd.DataFrame) -> dict[str, Any]:
    score = bench.score("modes", legs, name)
    return {"set": name, "method": method} | {key: score[key] for key in SCORES}


def held_out_cities(bench: Bench) -> Table:
    """The table by which designs are chosen."""
    rows = []
    for name in ("helsinki", "bayarea", "toronto", "geolife", "cities"):
        whole = labelled_set(bench.data, name)
        variants = {"no lines": whole.with_lines(None)}
        if whole.transit:
            variants = {"lines": whole, **variants, "lines, a fix each 5 min": whole.thinned(SPARSE_S)}
        if name == "helsinki":
            variants["GTFS feed of the centre"] = whole.with_lines(read_transit(bench.data / "helsinki/gtfs.zip"))
        for method, variant in variants.items():
            rows.append(_row(bench, name, method, _legs_of_unseen_cities(bench.data, variant)))
        rows.append(_row(bench, name, "published", infer_modes(whole.fixes, settings=Settings(preset="published"))))
    method = (
        "With no diary. The calibration is fitted without the city that is scored. The network's tables are not "
        "fitted, but were written with all these sets in view. `vehicle_recall` is the mean recall of bike, bus, car "
        "and rail. `sure_share` is the share of vehicle legs with a confidence over 0.8, and `overconfidence` is their "
        "mean confidence less the share that is right. Helsinki and cities label no changes of mode."
    )
    return Table("Modes in cities that are held out", method, rows)


def _with_diaries(bench: Bench, geolife: LabelledSet, diary: pd.DataFrame) -> Table:
    variants = {
        "lines": geolife,
        "no lines": geolife.with_lines(None),
        "lines, a fix each 5 min": geolife.thinned(SPARSE_S),
    }
    rows = []
    for method, variant in variants.items():
        tracked = variant.tracked
        model = train_modes(variant.fixes, diary, tracked.stops, tracked.trips, transit=variant.transit)
        rows.append(_row(bench, "geolife", method, model.legs(variant.pieces)))
    return Table("Modes with diaries", "Trained on the diaries of 14 people, and scored on 8 others.", rows)


def _distances(bench: Bench) -> Table:
    rows = []
    for name in ("geolife", "bayarea", "toronto", "helsinki", "cities"):
        whole = labelled_set(bench.data, name)
        total_m = whole.tracked.trips.distance_m.sum()
        kept = {f"{step_s} s": whole.thinned(step_s).tracked.trips.distance_m.sum() / total_m for step_s in (60, 300)}
        rows.append({"set": name, **kept})
    return Table("Distance with sparse fixes", "The trips' total when fixes are thinned, over that with all.", rows)


def _by_speed(speed_mps: float, steps: Steps, *_: object) -> TripPieces:
    return steps.cut(steps.speed_mps < speed_mps)


def _by_windows(window_s: float, steps: Steps, *_: object) -> TripPieces:
    return steps.runs(steps.start_s // window_s)


def _cuts(fixes: pd.DataFrame, stops: pd.DataFrame, trips: pd.DataFrame, diary: pd.DataFrame) -> Table:
    paper = Settings(preset="published").modes
    default = Settings().modes
    labels, _ = usable_labels(diary, paper)
    labelled = TrackedTrips.of(fixes, stops, trips[overlaps_any(trips, labels)], Settings(), None)

    def tried(thresholds: str, rules: ModeSettings, cut: Cutter | None = None) -> dict[str, Any]:
        legs = ModeModel.built_in(rules).legs(labelled.measured(rules, cut=cut))
        scores = score_legs(legs, labels)
        return {"thresholds": thresholds} | {name: round(scores[name], 3) for name in ("change_f1", "accuracy")}

    trials = {
        "speed alone": [tried(f"{speed} m/s", paper, partial(_by_speed, speed)) for speed in (0.4, 1, 2, 4)],
        "fixed windows": [tried(f"{window} s", paper, partial(_by_windows, window)) for window in (40, 120, 200, 280)],
        "turning points": [
            tried(
                f"{speed} m/s, {angle} degrees",
                paper.model_copy(update={"turning_speed_mps": speed, "turning_angle_deg": angle}),
            )
            for speed, angle in product((0.5, 1, 2, 5), (4, 15, 40))
        ],
        "walks (default)": [tried("", default.model_copy(update={"network": "published"}))],
    }
    rows = [{"cuts": name} | max(tries, key=lambda row: row["change_f1"]) for name, tries in trials.items()]
    method = (
        "Against GeoLife's diaries, each at its best thresholds in the paper's ranges. "
        "The built-in four-feature network names the pieces of all four."
    )
    return Table("Ways to cut a trip", method, rows)


def _speed(bench: Bench, geolife: LabelledSet, diary: pd.DataFrame) -> Table:
    peer = bench.peer(
        "peer_stops.py", "fastmob", bench.data / "geolife/labelled.zip", bench.scratch / "fastmob.parquet"
    )
    fixes = geolife.fixes
    inputs = {
        "geolife, labelled.zip": lambda: fixes[fixes.subject.isin(diary.subject)].reset_index(drop=True),
        "one subject": odd.one_long_track,
        "200,000 subjects": odd.many_short_tracks,
    }
    rows = []
    for name, make in inputs.items():
        frame = make()
        stops = detect_stops(frame)
        trips = detect_trips(frame, stops)
        alone = fastest(partial(infer_modes, frame, stops, trips), repeat=2) / len(frame)
        whole = fastest(partial(infer_modes, frame), repeat=2) / len(frame)
        figures = {"ns a fix, given trips": round(alone * 1e9), "ns a fix, with stops and trips": round(whole * 1e9)}
        rows.append(
            {"input": name, "fixes": len(frame), **figures, "times fastmob": round(whole * peer["fixes_per_s"], 1)}
        )
    with_lines = partial(infer_modes, fixes, geolife.tracked.stops, geolife.tracked.trips, transit=geolife.transit)
    with_lines_ns = round(1e9 * fastest(with_lines, repeat=2) / len(fixes))
    rows.append({"input": "geolife, with its lines", "fixes": len(fixes), "ns a fix, given trips": with_lines_ns})
    peer_ns = 1e9 / peer["fixes_per_s"]
    method = f"`infer_modes` on all cores, beside fastmob's stop detection on GeoLife ({peer_ns:.0f} ns a fix)."
    return Table("Speed of modes", method, rows)
