-- The view `counted_trips` in sum. `by_length` counts the trips in each band of length.
WITH
-- A trip's band is the number of $bounds_km that it is longer than.
banded_trips AS (
    SELECT *, len([bound_km FOR bound_km IN $bounds_km IF bound_km * 1000 < distance_m]) AS band
    FROM counted_trips
)
SELECT
    count(*) AS trips,
    count(*) FILTER (status = 'paid') AS fares,
    sum(distance_m) AS distance_m,
    median(distance_m) AS median_m,
    median(epoch(finished_at - started_at)) AS median_s,
    histogram(band) AS by_length
FROM banded_trips
