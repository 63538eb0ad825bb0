"""Legs and modes: accuracy, the paper's comparison of cuts, and speed."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from benchmarks import odd
from benchmarks.harness import Bench, Table, fastest
from tripmill import Settings, detect_stops, detect_trips, infer_modes
from tripmill.modes import ModeModel
from tripmill.modes.labels import overlaps_any, usable_labels
from tripmill.modes.pieces import Cutter, TrackedTrips
from tripmill.modes.scores import score_legs
from tripmill.modes.steps import Steps, TripPieces
from tripmill.settings.modes import ModeSettings

SCORES = ("accuracy", "macro_f1", "change_f1", "covered", "walk", "bike", "bus", "car", "rail")


def measure(bench: Bench) -> Iterator[Table]:
    project = bench.project("geolife")
    fixes = bench.query(project, "SELECT subject, time, lat, lon FROM fixes ORDER BY subject, time")
    stops, trips, diary = (bench.query(project, f"FROM {table}") for table in ("stops", "trips", "diary"))
    yield _accuracy(bench, infer_modes(fixes, stops, trips))
    yield _held_out(bench)
    yield _cuts(fixes, stops, trips, diary)
    yield _speed(bench, fixes)


def _accuracy(bench: Bench, untrained: pd.DataFrame) -> Table:
    results = [
        ("geolife", "default", bench.project("geolife")),
        ("geolife", "default, no diary", untrained),
        ("geolife", "published", bench.project("geolife", "preset=published")),
        ("bayarea", "default, no diary", bench.project("bayarea")),
        ("bayarea", "published, no diary", bench.project("bayarea", "preset=published")),
    ]
    scores = [(name, method, bench.score("modes", result, name)) for name, method, result in results]
    rows = [{"set": name, "method": method} | {key: score[key] for key in SCORES} for name, method, score in scores]
    return Table("Modes", "The scorer, on people whose diaries the run did not have. A mode's column is its F1.", rows)


def _held_out(bench: Bench) -> Table:
    metrics = bench.query(bench.project("geolife"), "SELECT name, value FROM metrics WHERE stage = 'modes'")
    names = ["built_in_accuracy", "held_out_accuracy", "held_out_calibration_error", "held_out_labels", "seconds"]
    row = metrics.set_index("name").value[names].round(3).to_dict()
    return Table("Training on GeoLife's diaries", "The run's own metrics. Seconds are those of the whole stage.", [row])


def _by_speed(speed_mps: float, steps: Steps, _: ModeSettings) -> TripPieces:
    return steps.cut(steps.speed_mps < speed_mps)


def _by_windows(window_s: float, steps: Steps, _: ModeSettings) -> TripPieces:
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


def _speed(bench: Bench, fixes: pd.DataFrame) -> Table:
    peer = bench.peer(
        "peer_stops.py", "fastmob", bench.data / "geolife/labelled.zip", bench.scratch / "fastmob.parquet"
    )
    diarists = bench.query(bench.project("geolife"), "SELECT DISTINCT subject FROM diary").subject
    inputs = {
        "geolife, labelled.zip": lambda: fixes[fixes.subject.isin(diarists)].reset_index(drop=True),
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
    peer_ns = 1e9 / peer["fixes_per_s"]
    method = f"`infer_modes` on all cores, beside fastmob's stop detection on GeoLife ({peer_ns:.0f} ns a fix)."
    return Table("Speed of modes", method, rows)
