-- The trips in sum, and by band of length.
SELECT
    count(*) AS trips,
    count(*) FILTER (status = 'paid') AS fares,
    sum(distance_m) AS distance_m,
    median(distance_m) AS median_m,
    median(epoch(finished_at - started_at)) AS median_s,
    histogram(len([bound FOR bound IN $bounds_km IF bound * 1000 < distance_m])) AS by_length
FROM counted_trips
