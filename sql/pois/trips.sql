-- What places need of each trip.
SELECT trips.subject, trip_id, started_at, finished_at, distance_m, status, main_mode,
       origin_lat, origin_lon, destination_lat, destination_lon
FROM trips LEFT JOIN trip_modes USING (trip_id)
ORDER BY trips.subject, started_at;
