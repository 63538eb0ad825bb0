-- The track of each day in the frame `wanted`: its fixes between stops, and the centre of each stop.
WITH
day_stops AS (
    SELECT day_number, lat, lon, stops.started_at, stops.finished_at
    FROM stops JOIN wanted USING (subject)
    WHERE epoch(started_at) < until_s AND epoch(finished_at) > since_s
),
day_fixes AS (
    SELECT day_number, time, lat, lon
    FROM fixes JOIN wanted USING (subject)
    WHERE time BETWEEN to_timestamp(since_s) AND to_timestamp(until_s)
),
-- The fixes outside the stops. Taking every `stride`th of them leaves a day at most $most.
moving_fixes AS (
    SELECT
        day_fixes.*,
        row_number() OVER (PARTITION BY day_number ORDER BY time) - 1 AS fix_number,
        count(*) OVER (PARTITION BY day_number) // $most + 1 AS stride
    FROM day_fixes
    ANTI JOIN day_stops ON day_stops.day_number = day_fixes.day_number AND time BETWEEN started_at AND finished_at
),
-- A stop's centre stands in the track twice: at the arrival and at the departure.
stop_ends AS (
    SELECT day_number, unnest([started_at, finished_at]) AS time, lat, lon
    FROM day_stops
    QUALIFY row_number() OVER (PARTITION BY day_number ORDER BY started_at) <= $most
),
points AS (
    SELECT day_number, time, lat, lon FROM moving_fixes WHERE fix_number % stride = 0
    UNION ALL
    FROM stop_ends
)
SELECT day_number, epoch(time) AS time_s, lat, lon
FROM points
ORDER BY ALL
