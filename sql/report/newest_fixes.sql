-- The last run that brought fixes, and the number of fixes on the days that it changed.
SELECT added_run AS run, sum(fixes)::BIGINT AS fixes
FROM history.coverage
WHERE retired_run IS NULL
GROUP BY added_run
ORDER BY added_run DESC
LIMIT 1
