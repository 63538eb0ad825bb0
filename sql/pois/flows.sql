-- Count the `placed_trips` by all their columns but the subject, the times and the distance.
SELECT
    * EXCLUDE (subject, started_at, finished_at, distance_m),
    count(*) AS trips,
    count(DISTINCT subject) AS subjects,
    median(epoch_us(finished_at::TIMESTAMPTZ) - epoch_us(started_at::TIMESTAMPTZ)) / 1e6 AS median_duration_s,
    median(distance_m) AS median_distance_m
FROM placed_trips
GROUP BY ALL
ORDER BY ALL;
