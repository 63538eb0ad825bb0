-- The newest runs, oldest first: the records that each brought, the kinds of finding that stood after it, its errors, and its time.
WITH recent AS (
    SELECT run_id, status, epoch(finished_at - started_at) AS elapsed_s FROM runs ORDER BY run_id DESC LIMIT $most
),
delivered AS (
    SELECT arrived_run AS run_id, delivery_id, records FROM files WHERE is_chosen AND arrived_run IN (SELECT run_id FROM recent)
),
rejected AS (
    SELECT run_id, count(*) AS records
    FROM history.rejects JOIN delivered ON rejects.delivery_id = delivered.delivery_id AND added_run = run_id
    GROUP BY run_id
),
standing AS (
    SELECT run_id, count(DISTINCT (name, title)) AS warnings
    FROM recent
    JOIN history.findings ON added_run <= run_id AND (retired_run IS NULL OR retired_run > run_id)
    GROUP BY run_id
),
failures AS (
    SELECT run_id, count(*) AS errors FROM checks WHERE NOT passed AND severity = 'error' GROUP BY run_id
)
SELECT
    run_id,
    greatest(0, coalesce(brought.records, 0) - coalesce(rejected.records, 0))::BIGINT AS accepted,
    coalesce(rejected.records, 0) AS rejected,
    coalesce(warnings, 0) AS warnings,
    coalesce(errors, 0) AS errors,
    if(status = 'failed', 0, elapsed_s) AS seconds,
    if(status = 'failed', elapsed_s, 0) AS failed_seconds
FROM recent
LEFT JOIN (SELECT run_id, sum(records) AS records FROM delivered GROUP BY run_id) AS brought USING (run_id)
LEFT JOIN rejected USING (run_id)
LEFT JOIN standing USING (run_id)
LEFT JOIN failures USING (run_id)
ORDER BY run_id
