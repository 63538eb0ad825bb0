-- The number of the last run that left a record, or 0.
SELECT coalesce(max(run_id), 0) AS run_id FROM runs;
