-- What places need of each stop.
SELECT subject, stop_id, started_at, finished_at, lat, lon, is_transfer, status
FROM stops
ORDER BY subject, started_at;
