"""trackintel's tours and radii of gyration, from the stops and trips in a folder. It runs on the peers' Python."""

import sys
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely
import trackintel

folder = Path(sys.argv[1])
stops = pd.read_parquet(folder / "stops.parquet").rename(columns={"subject": "user_id"}).rename_axis("id")
trips = pd.read_parquet(folder / "trips.parquet").rename(columns={"subject": "user_id"}).rename_axis("id")
stop_numbers = pd.Series(stops.index, stops.stop_id)
trips["origin_staypoint_id"] = trips.origin_stop_id.map(stop_numbers)
trips["destination_staypoint_id"] = trips.destination_stop_id.map(stop_numbers)
ends = trips[["origin_lon", "origin_lat", "destination_lon", "destination_lat"]].to_numpy().reshape(-1, 2, 2)
trips = gpd.GeoDataFrame(trips, geometry=shapely.multipoints(ends), crs=4326)
stops = gpd.GeoDataFrame(stops, geometry=shapely.points(stops.lon, stops.lat), crs=4326)

radii = {method: trackintel.analysis.radius_gyration(stops, method) for method in ("count", "duration")}
pd.DataFrame(radii).to_parquet(folder / "radii.parquet")

# Given everyone at once, trackintel fails if someone has no tour.
tours = [trackintel.preprocessing.generate_tours(own)[1] for _, own in trips.groupby("user_id")]
tours = pd.concat(pd.DataFrame(own) for own in tours if len(own))
tours[["user_id", "started_at", "finished_at"]].to_parquet(folder / "tours.parquet")
