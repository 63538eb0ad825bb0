-- The figures that a stage measured in one run, other than its own cost.
SELECT name, value FROM metrics WHERE run_id = $run AND stage = $stage AND name NOT IN ('seconds', 'rows')
