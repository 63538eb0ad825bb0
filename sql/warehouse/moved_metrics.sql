-- The figures that differ between two runs.
SELECT stage, name, max(value) FILTER (run_id = $before) AS before, max(value) FILTER (run_id = $after) AS after
FROM metrics
WHERE name NOT IN ('seconds', 'rows')
GROUP BY stage, name
HAVING round(before, 9) IS DISTINCT FROM round(after, 9)
ORDER BY stage, name
