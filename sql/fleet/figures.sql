-- The fleet's work over all its days.
SELECT
    coalesce(sum(fares), 0)::DOUBLE AS fares,
    sum(vacant_m) / nullif(sum(vacant_m + occupied_m), 0) AS empty_share,
    sum(occupied_s) / nullif(sum(in_use_s) FILTER (occupied_share IS NOT NULL), 0) AS occupied_share
FROM vehicle_days;
