-- What places need of each trip in the table or view $trips.
SELECT trips.subject, trip_id, started_at, finished_at, distance_m, status, main_mode,
       origin_lat, origin_lon, destination_lat, destination_lon
FROM query_table($trips) AS trips LEFT JOIN trip_modes USING (trip_id)
ORDER BY trips.subject, started_at;
