-- Set the run's limits, and give it a number. A warehouse made afresh to forget someone carries on from the old one.
SET GLOBAL memory_limit = $memory;
SET GLOBAL threads = $threads;
SELECT coalesce(max(run_id) + 1, getvariable('next_run'), 1) AS run_id FROM runs
