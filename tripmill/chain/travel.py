"""The chain's step for stops, trips and legs."""

import pandas as pd

from tripmill.chain.given import Frames, Given, Tables
from tripmill.modes import ModeModel, correct_legs, infer_modes, main_modes, train_modes
from tripmill.settings import Settings
from tripmill.stops import detect_corrected_stops
from tripmill.transit import Transit
from tripmill.trips.corrected import detect_corrected_timeline


def compute(given: Given, tables: Tables) -> Frames:
    settings = given.settings
    transit = given.transit or Transit.of_shapes([])
    if given.roads is not None and settings.modes.fixed == "none":
        transit = transit.with_motorways(given.roads.edges)
    diary = tables.get("diary")
    return travel_of(tables.fixes, given.corrections, settings, transit=transit, diary=diary, threads=given.threads)


def travel_of(
    fixes: pd.DataFrame,
    corrections: pd.DataFrame,
    settings: Settings,
    *,
    transit: Transit | None = None,
    model: ModeModel | None = None,
    diary: pd.DataFrame | None = None,
    threads: int | None = None,
) -> Tables:
    """The corrected stops, trips, gaps and legs of clean fixes. With a `diary`, the model is trained on it."""
    stops, overruled_stops = detect_corrected_stops(fixes, corrections, settings, transit=transit, threads=threads)
    trips, gaps = detect_corrected_timeline(fixes, stops, corrections, settings, threads=threads)

    infers_modes = settings.modes.fixed == "none"
    if diary is not None and infers_modes:
        model = train_modes(fixes, diary, stops, trips, settings, transit=transit, threads=threads)
    inferred_legs = infer_modes(fixes, stops, trips, settings, transit=transit, model=model, threads=threads)
    legs = correct_legs(inferred_legs, trips, corrections, fixes if infers_modes else None)
    trips = trips.merge(main_modes(legs, settings)[["trip_id", "main_mode"]], how="left", on="trip_id")
    return Tables(stops=stops, overruled_stops=overruled_stops, trips=trips, gaps=gaps, legs=legs)
