-- The busiest pairs of different places. `ends` has their longitudes and latitudes, which a pair of zones lacks.
WITH
-- Each pair's flows, summed over all periods and modes.
busiest_pairs AS (
    SELECT
        origin,
        destination,
        sum(trips)::BIGINT AS trips,
        weighted_avg(median_distance_m, trips) AS distance_m,
        weighted_avg(median_duration_s, trips) AS duration_s
    FROM flows
    WHERE origin <> destination
    GROUP BY origin, destination
    ORDER BY trips DESC, origin, destination
    LIMIT $most
),
labelled_pois AS (
    SELECT poi_id, coalesce(name, if(kind = 'port', 'Port ', 'Place ') || rank) AS label, [lon, lat] AS position FROM pois
)
SELECT
    coalesce(origin_poi.label, origin) AS origin,
    coalesce(destination_poi.label, destination) AS destination,
    trips,
    distance_m,
    duration_s,
    if(
        origin_poi.position IS NOT NULL AND destination_poi.position IS NOT NULL,
        [origin_poi.position, destination_poi.position],
        NULL
    ) AS ends
FROM busiest_pairs
LEFT JOIN labelled_pois AS origin_poi ON origin_poi.poi_id = origin
LEFT JOIN labelled_pois AS destination_poi ON destination_poi.poi_id = destination
ORDER BY trips DESC, busiest_pairs.origin, busiest_pairs.destination
