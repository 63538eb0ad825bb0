-- Every vehicle, with its rate of detours and its fares.
WITH work AS (
    SELECT subject, sum(fares)::BIGINT AS fares, sum(vacant_m) / nullif(sum(vacant_m + occupied_m), 0) AS empty_share
    FROM vehicle_days
    GROUP BY subject
)
FROM (SELECT subject FROM subjects)
LEFT JOIN vehicle_rates USING (subject)
LEFT JOIN work USING (subject)
