"""The survey: purposes, tours and radii beside trackintel's, the ranking of days, the intervals, and the speed."""

import runpy
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import tripmill
from benchmarks.harness import Bench, Table, command
from tripmill.chain.given import Tables
from tripmill.survey.estimates import ratios_by_group

SOURCES = {"toronto": "gps.csv.gz", "bayarea": "gps.csv.gz", "helsinki": "gps.csv.gz", "geolife": "unlabelled.zip"}
SURVEYS = 4000  # simulated for each row of the table of intervals


def measure(bench: Bench) -> Iterator[Table]:
    fixes = {name: tripmill.read_fixes(bench.data / name / file) for name, file in SOURCES.items()}
    sets = {name: tripmill.process(fixes[name]) for name in SOURCES}
    lines = {name: tripmill.read_transit(bench.data / name / "transit.parquet") for name in SOURCES}
    yield purposes(bench, sets["toronto"])
    yield beside_trackintel(bench, {name: sets[name] for name in ("toronto", "geolife")})
    yield doubt(bench, sets, "Doubt, with no transit lines")
    yield doubt(
        bench, {name: tripmill.process(fixes[name], transit=lines[name]) for name in SOURCES}, "Doubt, with lines"
    )
    yield intervals()
    yield speed(sets["toronto"])


def _truth(bench: Bench, name: str, table: str) -> pd.DataFrame:
    return pd.read_csv(
        bench.data / name / "truth" / f"{table}.csv", dtype={"subject": str}, parse_dates=["started_at", "finished_at"]
    )


def purposes(bench: Bench, tables: Tables) -> Table:
    """A trip arrives at the true stop that shares most time with its own."""
    arrivals = tables.survey_trips.merge(tables.trips[["trip_id", "destination_stop_id"]])
    stops = tables.stops[["stop_id", "started_at", "finished_at"]]
    arrivals = arrivals[["subject", "destination_purpose", "destination_stop_id"]].merge(
        stops, left_on="destination_stop_id", right_on="stop_id"
    )
    pairs = arrivals.merge(_truth(bench, "toronto", "stops"), on="subject", suffixes=("", "_true"))
    end = pairs[["finished_at", "finished_at_true"]].min(axis=1)
    pairs["shared"] = end - pairs[["started_at", "started_at_true"]].max(axis=1)
    pairs = pairs[pairs.shared > pd.Timedelta(0)].sort_values("shared").drop_duplicates("stop_id", keep="last")
    rows = []
    for purpose in ("home", "work"):
        is_true = pairs.purpose == purpose
        is_found = pairs.destination_purpose == purpose
        counts = {"true arrivals": int(is_true.sum()), "named so": int((is_true & is_found).sum())}
        rows.append({"purpose": purpose, **counts, "others named so": int((is_found & ~is_true).sum())})
    return Table("Purposes with no diary", "The trip file's arrivals in `toronto`, against the true stops.", rows)


def beside_trackintel(bench: Bench, sets: dict[str, Tables]) -> Table:
    rows = []
    for name, tables in sets.items():
        folder = bench.scratch / f"survey-{name}"
        folder.mkdir(exist_ok=True)
        stops = tables.stops[~tables.stops.is_transfer].reset_index(drop=True)
        stops.to_parquet(folder / "stops.parquet")
        tables.trips[tables.trips.trip_id.isin(tables.survey_trips.trip_id)].to_parquet(folder / "trips.parquet")
        command(bench.peers_python, Path(__file__).with_name("peer_survey.py"), folder)

        radii = tables.mobility.join(pd.read_parquet(folder / "radii.parquet"), on="subject")
        errors = [radii.radius_of_gyration_m / radii["count"], radii.timed_radius_of_gyration_m / radii.duration]
        theirs = pd.read_parquet(folder / "tours.parquet").rename(columns={"user_id": "subject"})
        at_home = tables.survey_trips.query("origin_purpose == 'home'")[["subject", "started_at"]]
        back_home = tables.survey_trips.query("destination_purpose == 'home'")[["subject", "finished_at"]]
        their_home_tours = theirs.merge(at_home).merge(back_home)
        rows.append(
            {
                "set": name,
                "median difference of radii, %": float(100 * (pd.concat(errors) - 1).abs().median()),
                "largest, %": float(100 * (pd.concat(errors) - 1).abs().max()),
                "our tours": len(tables.tours),
                "trackintel's": len(theirs),
                "of those, from home to home": len(their_home_tours),
                "the same in both": len(tables.tours.merge(theirs)),
            }
        )
    method = "Both have the stops that are no transfers, and the trip file's trips. trackintel has its defaults."
    return Table("Tours and radius of gyration, beside trackintel", method, rows)


def judged(bench: Bench, name: str, tables: Tables) -> pd.DataFrame:
    """Each true leg, and where the truth has trips each true and each found trip, with whether it `is_wrong`."""
    scorer = runpy.run_path(str(bench.data.parent / "tools/score.py"))
    overlap, duration_s = scorer["overlap"], scorer["seconds"]

    def of(rows: pd.DataFrame, subject: str) -> pd.DataFrame:
        return scorer["with_seconds"](rows[rows.subject == subject].copy())

    parts = []
    true_legs = _truth(bench, name, "legs")
    for subject, rows in true_legs.groupby("subject"):
        legs = of(tables.legs, subject)
        shared_s = pd.DataFrame(overlap(legs, of(rows, subject))).groupby(legs["mode"].to_numpy()).sum()
        found = shared_s.idxmax().where(shared_s.max() > 0).to_numpy() if len(legs) else None
        parts.append(rows.assign(kind="modes", is_wrong=rows["mode"].to_numpy() != found))
    if (bench.data / name / "truth/trips.csv").exists():
        for subject, rows in _truth(bench, name, "trips").groupby("subject"):
            own = tables.trips[(tables.trips.subject == subject) & (tables.trips.distance_m >= 100)]
            own = own[scorer["mostly_inside"](of(own, subject), of(_truth(bench, name, "spans"), subject))]
            found, true = of(own, subject), of(rows, subject)
            shared_s = overlap(found, true)
            is_same = shared_s > (duration_s(found)[:, None] + duration_s(true) - shared_s) / 2
            parts.append(own.assign(kind="trips", is_wrong=~is_same.any(axis=1)))
            parts.append(rows.assign(kind="trips", is_wrong=~is_same.any(axis=0)))
    rows = pd.concat(parts)[["subject", "started_at", "kind", "is_wrong"]]
    days = tables.days[["subject", "started_at", "day", "doubt"]].astype({"started_at": rows.started_at.dtype})
    return pd.merge_asof(rows.sort_values("started_at"), days.sort_values("started_at"), "started_at", by="subject")


def doubt(bench: Bench, sets: dict[str, Tables], title: str) -> Table:
    every = []
    for name, tables in sets.items():
        rows = judged(bench, name, tables).dropna(subset="day")
        days = rows[["subject", "day", "doubt"]].drop_duplicates().sort_values("doubt", ascending=False, kind="stable")
        days["is_doubtful"] = np.arange(len(days)) < round(len(days) / 5)
        every.append(rows.merge(days).assign(set=name, days=len(days)))
    rows = pd.concat(every)
    table = []
    for name, own in [*rows.groupby("set", sort=False), ("all", rows)]:
        wrong = own.groupby("is_doubtful").is_wrong.mean()
        counts = {"days": int(own.groupby("set").days.first().sum()), "legs and trips": len(own)}
        shares = {"wrong on doubtful days": wrong[True], "on others": wrong[False], "ratio": wrong[True] / wrong[False]}
        table.append({"set": name, **counts, **shares})
    method = (
        "With no diary, and not held out. The doubtful days are the top fifth of those with truth. A true leg is "
        "wrong if most of it has another mode or none. In `toronto`, a found or true trip with no match is wrong."
    )
    return Table(title, method, table)


def intervals() -> Table:
    """People differ in how often they travel, how far, and by which modes. Each has one to seven days."""
    rng = np.random.default_rng(0)
    rows = []
    for spread in (0.0, 0.5, 1.0):
        for people in (5, 10, 30, 200):
            size = people * SURVEYS
            days = rng.integers(1, 8, size)
            weight = rng.lognormal(0, spread, size)
            trips = rng.poisson(rng.gamma(6, 3.5 / 6, size) * days)
            figures = {  # each person's part, their whole, and the true ratio
                "trip rate": (trips, days, 3.5),
                "distance": (trips * rng.lognormal(-0.32, 0.8, size), days, 3.5),
                "a share of 40%": (rng.binomial(trips, rng.beta(0.8, 1.2, size)), trips, 0.4),
                "a share of 8%": (rng.binomial(trips, rng.beta(0.16, 1.84, size)), trips, 0.08),
            }
            row = {"spread of weights": spread, "people": people}
            for name, (part, whole, true) in figures.items():
                parts, wholes = ((values * weight / days)[:, None] for values in (part, whole))
                found = ratios_by_group(parts, wholes, np.arange(size) // people, 0.95, shares=true < 1)
                has_interval = ~np.isnan(found.low)
                row[name] = float(((found.low < true) & (true < found.high))[has_interval].mean())
            rows.append(row)
    method = (
        f"How often a 95% interval held the truth, where there was one, in {SURVEYS:,} simulated surveys for each row. "
        "The spread is the standard deviation of the logarithm of the weights."
    )
    return Table("Coverage of the intervals", method, rows)


def speed(tables: Tables) -> Table:
    rows = []
    for copies in (1, 100, 3000):
        frames = {name: _copied(tables[name], copies) for name in ("coverage", "stops", "trips", "legs", "anchors")}
        people = frames["anchors"][["subject"]]
        groups = {f"column_{number}": np.arange(len(people)) % (2 + number) for number in range(10)}
        started = time.process_time()
        survey = tripmill.tabulate_survey(tables.fixes[:0], **frames, subjects=people.assign(**groups))
        seconds = time.process_time() - started
        rows.append({"people": len(people), "trips": len(survey.survey_trips), "CPU seconds": seconds})
    return Table("The survey's speed", "`tabulate_survey` on copies of `toronto`, split by ten columns.", rows)


def _copied(rows: pd.DataFrame, copies: int) -> pd.DataFrame:
    rows = rows.merge(pd.DataFrame({"copy": np.arange(copies).astype(str)}), how="cross")
    ids = [name for name in rows if name == "subject" or name.endswith("_id")]
    return rows.assign(**{name: rows[name].astype("str") + "-" + rows["copy"] for name in ids})
