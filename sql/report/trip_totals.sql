-- The view `counted_trips` in sum. `by_length` counts the trips under the least of $bounds_km that is not below
-- their length, or else under infinity.
SELECT
    count(*) AS trips,
    count(*) FILTER (status = 'paid') AS fares,
    sum(distance_m) AS distance_m,
    median(distance_m) AS median_m,
    median(epoch(finished_at - started_at)) AS median_s,
    histogram(distance_m / 1000, $bounds_km::DOUBLE[]) AS by_length
FROM counted_trips
