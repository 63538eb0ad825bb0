-- The checks behind a run, failures first. A table that it left as it was keeps its last published checks.
SELECT checks.*
FROM checks JOIN runs USING (run_id)
WHERE run_id = $run OR status = 'published' AND (SELECT status FROM runs WHERE run_id = $run) <> 'failed'
QUALIFY run_id = max(run_id) OVER (PARTITION BY stage, table_name)
ORDER BY passed, list_position(['error', 'quarantine', 'warning'], severity), table_name, name
