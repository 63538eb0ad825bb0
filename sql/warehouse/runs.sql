-- The runs, as `tripmill runs` lists them.
SELECT
    run_id AS run,
    strftime(started_at, '%Y-%m-%d %H:%M') AS "started (UTC)",
    round(epoch(finished_at - started_at), 1) AS seconds,
    status,
    coalesce(error, 'recomputed ' || string_agg(stage, ', ' ORDER BY position), '') AS detail
FROM runs
LEFT JOIN (FROM stages WHERE outcome IN ('computed', 'updated') AND stage NOT IN ('audit', 'publish')) USING (run_id)
GROUP BY run_id, started_at, finished_at, status, error
ORDER BY run_id
