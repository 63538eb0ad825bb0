-- What the newest published run did at a stage.
SELECT run_id, outcome, note, key
FROM stages JOIN runs USING (run_id)
WHERE stage = $stage AND status = 'published'
ORDER BY run_id DESC
LIMIT 1
