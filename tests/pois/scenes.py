"""Stops and trips written out by hand, for tests that need no fixes."""

import numpy as np
import pandas as pd

from tripmill import Settings, find_pois

MONDAY = pd.Timestamp("2024-01-08", tz="UTC")
NO_FIXES = pd.DataFrame({"subject": [], "time": pd.to_datetime([], utc=True), "lat": [], "lon": []})


def stops_of(rows):
    """From rows of subject, start and end in hours from a Monday, latitude and longitude."""
    stops = pd.DataFrame(rows, columns=["subject", "started_at", "finished_at", "lat", "lon"])
    times = {name: MONDAY + pd.to_timedelta(stops[name], unit="h") for name in ("started_at", "finished_at")}
    return stops.assign(**times, stop_id=[f"s{n}" for n in range(len(stops))], is_transfer=False)


def trips_between(stops, distance_m=1000.0):
    """A complete trip from each stop to the subject's next."""
    after = stops.groupby("subject").shift(-1)
    ends = {
        f"{end}_{axis}": at[axis] for end, at in (("origin", stops), ("destination", after)) for axis in ("lat", "lon")
    }
    trips = stops[["subject"]].assign(started_at=stops.finished_at, finished_at=after.started_at, **ends).dropna()
    return trips.assign(trip_id=np.arange(len(trips)).astype(str), distance_m=distance_m, status="complete")


def places_from(stops, trips=None, profile="people", names=None, zones=None, **own):
    settings = Settings(profile=profile, pois={"evidence": "stops"} | own)
    return find_pois(
        NO_FIXES, stops, trips_between(stops) if trips is None else trips, settings, names=names, zones=zones
    )
