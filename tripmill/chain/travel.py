"""The chain's step for stops, trips and legs."""

from tripmill.chain.given import Frames, Given, Tables
from tripmill.modes import correct_modes, infer_modes, main_modes, train_modes
from tripmill.stops import detect_corrected_stops
from tripmill.transit import Transit
from tripmill.trips import detect_timeline


def compute(given: Given, tables: Tables) -> Frames:
    settings = given.settings
    fixes = tables.fixes
    transit = given.transit or Transit.of_shapes([])
    if given.roads is not None and settings.modes.fixed == "none":
        transit = transit.with_motorways(given.roads.edges)
    stops, overruled_stops = detect_corrected_stops(
        fixes, given.corrections, settings, transit=transit, threads=given.threads
    )
    trips, gaps = detect_timeline(fixes, stops, settings, threads=given.threads)

    model = None
    if "diary" in tables and settings.modes.fixed == "none":
        model = train_modes(fixes, tables.diary, stops, trips, settings, threads=given.threads)
    inferred_legs = infer_modes(fixes, stops, trips, settings, model=model, threads=given.threads)
    legs = correct_modes(inferred_legs, given.corrections)
    trips = trips.merge(main_modes(legs, settings)[["trip_id", "main_mode"]], how="left", on="trip_id")
    return {"stops": stops, "overruled_stops": overruled_stops, "trips": trips, "gaps": gaps, "legs": legs}
