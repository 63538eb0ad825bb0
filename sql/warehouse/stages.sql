-- What a run did at each stage, and what that cost.
SELECT
    stage, outcome,
    round(max(value) FILTER (name = 'seconds'), 2) AS seconds,
    max(value) FILTER (name = 'rows')::BIGINT AS rows,
    coalesce(note, '') AS note
FROM stages JOIN metrics USING (run_id, stage)
WHERE run_id = $run
GROUP BY position, stage, outcome, note
ORDER BY position
