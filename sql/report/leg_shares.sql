-- Each mode's unweighted share of all travel, for a project with no valid day. The columns are those of mode_shares.sql.
WITH
legs_by_mode AS (
    SELECT mode, count(*) AS leg_count, sum(distance_m) AS distance_m FROM legs GROUP BY mode
),
trips_by_mode AS (
    SELECT main_mode AS mode, count(*) AS trip_count FROM trip_modes GROUP BY main_mode
)
SELECT
    mode,
    coalesce(trip_count / sum(trip_count) OVER (), 0) AS trips,
    leg_count / sum(leg_count) OVER () AS legs,
    distance_m / nullif(sum(distance_m) OVER (), 0) AS distance,
    NULL AS low,
    NULL AS high,
    false AS is_weighted
FROM legs_by_mode LEFT JOIN trips_by_mode USING (mode)
ORDER BY trips DESC, mode
