-- The edges of the streets that were driven most. `speeds_mps` has a speed for each of $periods, or null if the edge
-- was not driven then. Of several modes, the fastest kind of vehicle is shown.
WITH
shown_mode AS (
    SELECT arg_min(mode, list_position(['taxi', 'car', 'bus', 'bike', 'walk'], mode)) AS mode FROM road_costs
),
driven AS (
    SELECT edge_id, sum(samples)::BIGINT AS samples, map(list(period), list(speed_mps)) AS speed_by_period
    FROM road_costs
    WHERE mode IS NOT DISTINCT FROM (FROM shown_mode) AND samples > 0
    GROUP BY edge_id
),
-- Both directions of a street have the same two ends. In WKB those are bytes 10 to 25, and the last 16.
with_streets AS (
    SELECT driven.*, name, road_class, geometry, list_sort([geometry[10:25], geometry[-16:]]) AS street
    FROM driven JOIN edges USING (edge_id)
)
SELECT name, road_class, geometry, samples, [speed_by_period[period] FOR period IN $periods] AS speeds_mps
FROM with_streets
ORDER BY max(samples) OVER (PARTITION BY street) DESC, street, edge_id
LIMIT $most
