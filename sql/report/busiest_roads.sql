-- The $most roads and directions with most passages, each with the percentiles of its busiest hour of the week.
SELECT name, direction, (sum(passages) OVER road)::BIGINT AS all_passages,
    hour_of_week, passages, p15_mps, p50_mps, p85_mps
FROM road_speeds
WINDOW road AS (PARTITION BY name, direction)
QUALIFY row_number() OVER (road ORDER BY passages DESC, hour_of_week) = 1
ORDER BY all_passages DESC, name, direction
LIMIT $most
