-- The last $recent runs that brought files, oldest first, each with its accepted GPS records and the files that held them.
FROM (
    SELECT
        arrived_run,
        min(arrived_at) AS arrived_at,
        coalesce(sum(records) FILTER (role = 'gps' AND status = 'accepted'), 0)::BIGINT AS records,
        list(file ORDER BY file) FILTER (role = 'gps' AND status = 'accepted') AS files
    FROM files
    JOIN admissions USING (delivery_id)
    WHERE status = 'accepted' OR is_present
    GROUP BY arrived_run
    ORDER BY arrived_run DESC
    LIMIT $recent
)
ORDER BY arrived_run;
