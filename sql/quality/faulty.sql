-- The unjudged deliveries that are unreadable or mostly invalid, each with its commonest fault.
-- A sound file has records with no fix, from buoys, from a device left at home or within a visit. They are not invalid.
WITH faults AS (
    SELECT delivery_id, if(abs(lat) > 90 AND abs(lat) <= 180 AND abs(lon) <= 90, 'swapped_axes', problem) AS fault
    FROM unjudged_raw_fixes
    WHERE problem NOT IN ('no_fix', 'not_a_ship', 'other_device', 'within_visit')
    UNION ALL
    SELECT delivery_id, coalesce(problem, 'ends_before_start')
    FROM unjudged_raw_diary
    WHERE problem IS NOT NULL OR finished_at < started_at
),

counted AS (
    SELECT delivery_id, sum(records)::BIGINT AS invalid, first(fault ORDER BY records DESC, fault) AS fault
    FROM (SELECT delivery_id, fault, count(*) AS records FROM faults GROUP BY ALL)
    GROUP BY delivery_id
)

SELECT delivery_id, records, problem, invalid, fault
FROM unjudged
LEFT JOIN counted USING (delivery_id)
WHERE problem IS NOT NULL OR invalid > $max_invalid_share * records;
