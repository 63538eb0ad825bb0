-- The visits to one poi.
SELECT subject, visits.kind, started_at, nullif(duration_s, 0) AS duration_s, lat, lon
FROM visits JOIN pois USING (poi_id)
WHERE poi_id = $place
