-- The last run to publish data, other than this one.
SELECT max(run_id) AS run_id FROM runs WHERE run_id IS DISTINCT FROM $run AND status = 'published'
