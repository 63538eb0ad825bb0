-- The newest $most stops and trips, as the views `newest_stops` and `newest_trips`.
CREATE TEMP TABLE newest_starts AS
SELECT min(started_at) AS since
FROM (SELECT started_at FROM stops UNION ALL SELECT started_at FROM trips ORDER BY started_at DESC LIMIT $most);

CREATE TEMP VIEW newest_stops AS FROM stops WHERE started_at >= (FROM newest_starts);
CREATE TEMP VIEW newest_trips AS FROM trips WHERE started_at >= (FROM newest_starts);
