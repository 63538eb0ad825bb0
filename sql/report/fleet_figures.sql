-- The fleet's sums for each `day`, for each `hour` of the day, and over all, where both are null.
SELECT
    day,
    hour,
    count(DISTINCT fleet_hours.day) AS days,
    sum(fares)::BIGINT AS fares,
    sum(pick_ups)::BIGINT AS pick_ups,
    sum(occupied_m) AS occupied_m,
    sum(vacant_m) AS vacant_m,
    sum(in_use_s) AS in_use_s,
    sum(vacant_m) / nullif(sum(vacant_m + occupied_m), 0) AS empty_share,
    sum(occupied_s) / nullif(sum(in_use_s) FILTER (occupied_share IS NOT NULL), 0) AS occupied_share,
    sum(detours)::BIGINT AS detours,
    sum(detours) / nullif(sum(judged), 0) AS case_rate
FROM fleet_hours
GROUP BY GROUPING SETS ((), (day), (hour))
ORDER BY day DESC NULLS FIRST, hour NULLS FIRST
