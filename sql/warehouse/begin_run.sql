-- Set the run's limits, and give it a number.
SET GLOBAL memory_limit = $memory;
SET GLOBAL threads = $threads;
SELECT coalesce(max(run_id), 0) + 1 AS run_id FROM runs
