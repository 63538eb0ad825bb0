-- Everyday travel by type of day, and by each column of the person file that has up to $most_values values.
WITH
groups AS (
    SELECT
        if(attribute = 'all', 'day_type', attribute) AS heading,
        if(attribute = 'all', day_type, value) AS label,
        attribute = 'all' AS is_day_type,
        any_value(people) AS people,
        max(per_day) FILTER (measure = 'trips') AS trips,
        max(low) FILTER (measure = 'trips') AS low,
        max(high) FILTER (measure = 'trips') AS high,
        max(per_day) FILTER (measure = 'distance_m') AS distance_m,
        max(per_day) FILTER (measure = 'co2_g') / 1000 AS co2_kg
    FROM trip_rates_by_group
    WHERE scope = 'everyday' AND (attribute = 'all') <> (day_type = 'all')
    GROUP BY attribute, value, day_type
)
FROM groups
QUALIFY count(*) OVER (PARTITION BY heading, is_day_type) BETWEEN 2 AND $most_values
ORDER BY is_day_type DESC, heading, try_cast(label AS DOUBLE), label
LIMIT $most
