-- The edges that were driven most. `speeds_mps` has a speed for each of $periods, or null if it was not driven then.
-- Of several modes, the fastest kind of vehicle is shown.
WITH busiest AS (
    SELECT edge_id, sum(samples)::BIGINT AS samples, map(list(period), list(speed_mps)) AS speed_by_period
    FROM road_costs
    WHERE mode IS NOT DISTINCT FROM (SELECT arg_min(mode, list_position(['taxi', 'car', 'bus', 'bike', 'walk'], mode)) FROM road_costs)
        AND samples > 0
    GROUP BY edge_id
    ORDER BY samples DESC, edge_id
    LIMIT $most
)
SELECT name, road_class, geometry, samples, [speed_by_period[period] FOR period IN $periods] AS speeds_mps
FROM busiest JOIN edges USING (edge_id)
ORDER BY edge_id
