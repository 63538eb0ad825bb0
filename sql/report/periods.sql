-- The mean speed in each period that was driven in: the distance driven over the time that it is expected to take.
-- Of several modes, the fastest kind of vehicle is shown.
SELECT
    period,
    sum(samples)::BIGINT AS samples,
    sum(samples * travel_time_s * speed_mps) / sum(samples * travel_time_s) AS speed_mps
FROM road_costs
WHERE mode IS NOT DISTINCT FROM (SELECT arg_min(mode, list_position(['taxi', 'car', 'bus', 'bike', 'walk'], mode)) FROM road_costs)
    AND samples > 0 AND travel_time_s > 0
GROUP BY period
ORDER BY list_position($order, period)
