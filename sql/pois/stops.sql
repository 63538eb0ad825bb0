-- What places need of each stop in the table or view $stops.
SELECT subject, stop_id, started_at, finished_at, lat, lon, is_transfer, status
FROM query_table($stops)
ORDER BY subject, started_at;
