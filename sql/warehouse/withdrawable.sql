-- Each version of each file that has not been withdrawn, and whether pruning dropped records of the one before it.
WITH kept AS (
    SELECT delivery_id, count(*) AS kept_records
    FROM (SELECT delivery_id FROM raw_fixes UNION ALL SELECT delivery_id FROM retained_fixes)
    GROUP BY delivery_id
)

SELECT
    file,
    revision,
    min(arrived_at) AS arrived_at,
    max(records) AS records,
    lag(bool_or(role = 'gps' AND coalesce(kept_records, 0) < records), 1, false) OVER in_order AS follows_pruned
FROM files
LEFT JOIN kept USING (delivery_id)
WHERE NOT is_withdrawn
GROUP BY file, revision
WINDOW in_order AS (PARTITION BY file ORDER BY revision)
ORDER BY file, revision;
