-- The settings of the run whose tables these are.
SELECT settings FROM runs WHERE status = 'published' ORDER BY run_id DESC LIMIT 1
