-- The run whose results stand, and when it began, in seconds since 1970.
SELECT max(run_id) AS run_id, epoch(max(started_at)) AS started_s FROM runs WHERE status = 'published'
