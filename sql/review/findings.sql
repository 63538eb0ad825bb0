-- The findings that stood after the run $run, or that stand now if that is null.
SELECT title, severity, advice, subject, day, file, line, added_run AS since_run
FROM history.findings
WHERE if($run::BIGINT IS NULL, retired_run IS NULL, added_run <= $run AND coalesce(retired_run > $run, true))
