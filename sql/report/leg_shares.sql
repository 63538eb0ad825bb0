-- Each mode's plain share of all travel, for a project with no valid day.
SELECT
    mode,
    coalesce(main.trips / sum(main.trips) OVER (), 0) AS trips,
    legs / sum(legs) OVER () AS legs,
    distance_m / nullif(sum(distance_m) OVER (), 0) AS distance,
    NULL AS low,
    NULL AS high,
    false AS is_weighted
FROM (SELECT mode, count(*) AS legs, sum(distance_m) AS distance_m FROM legs GROUP BY mode)
LEFT JOIN (SELECT main_mode AS mode, count(*) AS trips FROM trip_modes GROUP BY mode) AS main USING (mode)
ORDER BY trips DESC, mode
