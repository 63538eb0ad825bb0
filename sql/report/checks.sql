-- The newest result of each check, as of a run. A stage that was reused, and a table that gained no rows, keep those of
-- earlier published runs. Failed checks are given only where they stopped the run: `findings` tells of the others.
FROM (
    SELECT checks.*
    FROM checks JOIN runs USING (run_id)
    WHERE run_id = $run OR (status = 'published' AND (SELECT status FROM runs WHERE run_id = $run) != 'failed')
    QUALIFY run_id = max(run_id) OVER (PARTITION BY table_name, name)
)
WHERE passed OR severity = 'error'
ORDER BY passed, table_name, name;
