-- What became of the records: of all that stand, and of those that this run read. Fixes are counted by their days.
WITH delivered AS (
    SELECT delivery_id, role, records FROM files WHERE arrived_run = $run AND is_chosen
),
rejected AS (
    SELECT role, reason, count(*) AS records, count(*) FILTER (delivery_id IN (SELECT delivery_id FROM delivered)) AS new
    FROM rejects
    GROUP BY role, reason
),
accepted AS (
    SELECT 'gps' AS role, coalesce(sum(fixes), 0) AS records FROM coverage
    UNION ALL
    SELECT 'diary', count(*) FROM diary
),
fates AS (
    FROM rejected
    UNION ALL
    SELECT role, 'accepted', records, greatest(0, (
        coalesce((SELECT sum(records) FROM delivered WHERE delivered.role = accepted.role), 0)
        - coalesce((SELECT sum(new) FROM rejected WHERE rejected.role = accepted.role), 0)
    ))
    FROM accepted
)
SELECT role, reason, reason = 'accepted' AS accepted, records::BIGINT AS records, new::BIGINT AS new,
       records / sum(records) OVER (PARTITION BY role) AS share,
       new / nullif(sum(new) OVER (PARTITION BY role), 0) AS new_share,
       if(role = 'gps' AND accepted, (SELECT sum(fixes)::BIGINT FROM coverage WHERE health <> 'ok'), NULL) AS unhealthy
FROM fates
WHERE records > 0
ORDER BY role DESC, accepted DESC, records DESC, reason
