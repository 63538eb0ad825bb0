-- The fixes of each wanted trip, thinned evenly.
SELECT trip_id, list({'time_s': epoch(time), 'lat': lat, 'lon': lon} ORDER BY time)
FROM (
    SELECT trip_id, time, lat, lon
    FROM fixes JOIN wanted USING (subject)
    WHERE time BETWEEN started_at AND finished_at
    QUALIFY (row_number() OVER (PARTITION BY trip_id ORDER BY time) - 1) % (count(*) OVER (PARTITION BY trip_id) // $most + 1) = 0
)
GROUP BY trip_id
