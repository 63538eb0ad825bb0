-- Each run, with the number of findings that stood after it if it was published.
SELECT
    run_id, started_at, status, error,
    epoch(finished_at - started_at) AS seconds,
    if(status = 'published', (
        SELECT count(*) FROM history.findings WHERE added_run <= run_id AND coalesce(retired_run > run_id, true)
    ), NULL) AS findings
FROM runs
