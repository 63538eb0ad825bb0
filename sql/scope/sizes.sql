-- Each window with about the number of healthy fixes in it, and the time before which it holds none.
SELECT
    subject, since, until,
    coalesce(sum(fixes * least(1, (1 + epoch(least(until, finished_at) - greatest(since, started_at)))
        / (1 + epoch(finished_at - started_at)))), 0) AS size,
    CASE WHEN size > 0 THEN greatest(since, min(started_at)) END AS first_fix_at
FROM windows
LEFT JOIN (
    SELECT subject, fixes, started_at, finished_at FROM coverage JOIN windows USING (subject)
    WHERE health = 'ok' AND finished_at >= since AND started_at <= until
) USING (subject)
GROUP BY subject, since, until
ORDER BY subject
