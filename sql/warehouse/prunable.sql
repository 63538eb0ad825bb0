-- The runs before the last few published ones.
SELECT run_id
FROM runs
WHERE run_id < (SELECT min(run_id) FROM (FROM runs WHERE status = 'published' ORDER BY run_id DESC LIMIT $keep))
ORDER BY run_id
