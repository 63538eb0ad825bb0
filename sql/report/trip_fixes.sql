-- The fixes of each trip in the frame `wanted`, as a list in order of time.
WITH
-- Taking every `stride`th fix leaves a trip at most $most.
numbered_fixes AS (
    SELECT
        trip_id, time, lat, lon,
        row_number() OVER (PARTITION BY trip_id ORDER BY time) - 1 AS fix_number,
        count(*) OVER (PARTITION BY trip_id) // $most + 1 AS stride
    FROM fixes JOIN wanted USING (subject)
    WHERE time BETWEEN started_at AND finished_at
)
SELECT trip_id, list({'time_s': epoch(time), 'lat': lat, 'lon': lon} ORDER BY time) AS fixes
FROM numbered_fixes
WHERE fix_number % stride = 0
GROUP BY trip_id
