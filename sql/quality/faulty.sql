-- The arrivals that are unreadable or mostly invalid, each with its commonest fault.
-- A receiver that says it has no fix is working as it should, so those records are not invalid.
WITH faults AS (
    SELECT
        delivery_id,
        CASE
            WHEN abs(lat) > 90 AND abs(lat) <= 180 AND abs(lon) <= 90 THEN 'swapped_axes'
            WHEN problem IS NOT NULL THEN problem
            WHEN NOT (abs(lat) <= 90 AND abs(lon) <= 180) THEN 'off_the_earth'
            WHEN lat = 0 AND lon = 0 THEN 'null_island'
            WHEN time < '1900-01-01' OR time >= '2200-01-01' THEN 'impossible_time'
        END AS fault
    FROM new_raw_fixes
    UNION ALL
    SELECT delivery_id, coalesce(problem, if(finished_at < started_at, 'ends_before_start', NULL))
    FROM new_raw_diary
),

counted AS (
    SELECT delivery_id, sum(size) AS invalid, first(fault ORDER BY size DESC, fault) AS fault
    FROM (SELECT delivery_id, fault, count(*) AS size FROM faults WHERE fault != 'no_fix' GROUP BY ALL)
    GROUP BY delivery_id
)

SELECT delivery_id, records, problem, invalid::BIGINT AS invalid, fault
FROM arrivals
LEFT JOIN counted USING (delivery_id)
WHERE problem IS NOT NULL OR invalid > $max_invalid_share * records;
