-- The busiest pairs of different places, over all periods and modes. A pair of zones has no ends to draw.
WITH pairs AS (
    SELECT origin, destination, sum(trips)::BIGINT AS trips,
           weighted_avg(median_distance_m, trips) AS distance_m, weighted_avg(median_duration_s, trips) AS duration_s
    FROM flows
    WHERE origin <> destination
    GROUP BY origin, destination
    ORDER BY trips DESC, origin, destination
    LIMIT $most
)
SELECT
    coalesce(here.name, 'Place ' || here.rank, origin) AS origin,
    coalesce(there.name, 'Place ' || there.rank, destination) AS destination,
    trips, distance_m, duration_s,
    if(here.lat + there.lat IS NULL, NULL, [[here.lon, here.lat], [there.lon, there.lat]]) AS ends
FROM pairs
LEFT JOIN pois AS here ON here.poi_id = origin
LEFT JOIN pois AS there ON there.poi_id = destination
ORDER BY trips DESC, pairs.origin, pairs.destination
