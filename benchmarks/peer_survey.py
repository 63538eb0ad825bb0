"""trackintel's tours and radii of gyration, from the stops and trips in a folder. It runs on the peers' Python."""

import sys
import time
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

started = time.process_time()
radii = {method: trackintel.analysis.radius_gyration(stops, method) for method in ("count", "duration")}
_, tours = trackintel.preprocessing.generate_tours(trips)
print(time.process_time() - started)

pd.DataFrame(radii).to_parquet(folder / "radii.parquet")
pd.DataFrame(tours.reindex(columns=["user_id", "started_at", "finished_at"])).to_parquet(folder / "tours.parquet")
