-- A run's figures, in the order of the flow.
SELECT stage, name, value FROM metrics JOIN stages USING (run_id, stage) WHERE run_id = $run ORDER BY position, name
