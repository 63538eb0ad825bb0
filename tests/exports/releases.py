"""Simulated projects to release, and the way back from a release to the rows that it was made from."""

import hmac

import numpy as np
import pandas as pd

import tripmill
from tripmill.exports import export
from tripmill.modes import main_modes
from tripmill.simulator import make_town, simulate_people, simulate_ships, simulate_taxis

ZONE = "Europe/Berlin"
IDS = {
    "stops": ["subject", "stop_id"],
    "trips": ["subject", "trip_id"],
    "legs": ["leg_id"],
    "pois": ["poi_id"],
    "calls": ["call_id"],
    "voyages": ["voyage_id"],
}


def released(project, table, **options):
    export(project.folder, table, project.folder / "out.parquet", anonymise=True, **options)
    return pd.read_parquet(project.folder / "out.parquet")


def pseudonyms(project, texts):
    key = (project.folder / "anonymise.key").read_bytes()
    return ["x" + hmac.new(key, text.encode(), "sha256").hexdigest()[:20] for text in texts]


def with_real_ids(project, *releases):
    """Released tables with the ids that their pseudonyms stand for, as only the holder of the key can read them."""
    ids = {id for table, columns in IDS.items() for id in project.table(table)[columns].to_numpy().ravel()}
    real = dict(zip(pseudonyms(project, ids), ids, strict=True))
    return [rows.map(lambda value: real.get(value, value)) for rows in releases]


def tracked_people(seed, people, days):
    """The tables of simulated people, up to their legs."""
    town = make_town(seed=seed, blocks=14, zone=ZONE)
    simulated = simulate_people(town, seed=seed, people=people, days=days, interval_s=30)
    cleaned = tripmill.clean_fixes(simulated.fixes)
    stops = tripmill.detect_stops(cleaned.fixes)
    trips = tripmill.detect_trips(cleaned.fixes, stops)
    return {
        "fixes": cleaned.fixes,
        "coverage": cleaned.coverage,
        "diary": simulated.diary.assign(kind="leg"),
        "stops": stops,
        "trips": trips,
        "legs": tripmill.infer_modes(cleaned.fixes, stops, trips),
    }


def surveyed(tracked, weights=None, zones=None):
    """Those tables with their places and the survey's totals, and without the fixes."""
    trip_modes = main_modes(tracked["legs"])
    trips = tracked["trips"].drop(columns="main_mode", errors="ignore").merge(trip_modes, "left")
    places = tripmill.find_pois(tracked["fixes"], tracked["stops"], trips)
    survey = tripmill.tabulate_survey(
        **tracked, anchors=places.anchors, visits=places.visits, weights=weights, zones=zones
    )
    kept = {name: tracked[name] for name in ("diary", "stops", "trips", "legs")}
    return kept | {"trip_modes": trip_modes} | places._asdict() | survey._asdict()


def first_trips(tracked, subjects):
    """The id of each of these subjects' first trip."""
    trips = tracked["trips"]
    return trips[trips.subject.isin(subjects)].groupby("subject").trip_id.first()


def with_long_trips(tracked, subjects, distance_m=612_345.678):
    """Each of these subjects' first trip is a long-distance one."""
    trips = tracked["trips"].copy()
    is_long = trips.trip_id.isin(first_trips(tracked, subjects))
    trips.loc[is_long, "distance_m"] = distance_m
    trips.loc[is_long, "is_long_distance"] = True
    return tracked | {"trips": trips}


def with_mode(tracked, subjects, mode):
    """Each of these subjects made their last trip by this mode."""
    legs = tracked["legs"].copy()
    last_trips = legs[legs.subject.isin(subjects)].groupby("subject").trip_id.last()
    legs.loc[legs.trip_id.isin(last_trips), ["mode", "inferred_mode"]] = mode
    return tracked | {"legs": legs}


def random_survey(seed):
    """A survey in which some people have a rare weight or none, use a rare mode, or travel far."""
    rng = np.random.default_rng(seed)
    tracked = tracked_people(seed, people=int(rng.integers(30, 50)), days=3)
    subjects = tracked["trips"].subject.unique()

    def some(most):
        return rng.choice(subjects, rng.integers(1, most + 1), replace=False)

    tracked = with_long_trips(with_mode(tracked, some(4), "other"), some(8))
    weights = pd.Series(rng.choice([1.0, 2.5], len(subjects)), subjects)
    rare = some(14)
    weights[rare] = rng.uniform(0.5, 4, len(rare))
    return surveyed(tracked, weights.drop(some(2)))


def random_fleet(seed, folder):
    settings = tripmill.Settings(profile="fleet")
    town = make_town(seed=seed, blocks=12, zone=ZONE)
    town.save_osm(folder / "town.osm")
    roads = tripmill.read_roads(folder / "town.osm")
    fixes = simulate_taxis(town, seed=seed, taxis=30, hours=5).fixes
    stops = tripmill.detect_stops(fixes, settings)
    trips = tripmill.detect_trips(fixes, stops, settings)
    matched = tripmill.match(fixes, roads, trips, settings)
    return tripmill.find_pois(fixes, stops, trips, settings)._asdict() | {
        "stops": stops,
        "trips": trips,
        "edges": roads.edges,
        "routes": matched.routes,
        "traversals": matched.traversals,
        "road_costs": tripmill.learn_costs(matched, roads, settings).frame(roads),
    }


def random_sea(seed):
    settings = tripmill.Settings(profile="ships")
    fixes = simulate_ships(seed=seed, ships=16, ports=10, days=3).fixes
    stops = tripmill.detect_stops(fixes, settings)
    trips = tripmill.detect_trips(fixes, stops, settings)
    return tripmill.find_pois(fixes, stops, trips, settings)._asdict() | {"stops": stops, "trips": trips}
