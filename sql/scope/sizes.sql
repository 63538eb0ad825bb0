-- Each of the `windows` with about the number of healthy fixes in it, and the time before which it holds none.
-- A day's fixes are taken to be spread evenly. A second is added to each time, since a day of one fix lasts for none.
WITH days AS (
    SELECT
        subject,
        started_at,
        1 + epoch(least(until, finished_at) - greatest(since, started_at)) AS shared_s,
        1 + epoch(finished_at - started_at) AS whole_s,
        fixes * least(1, shared_s / whole_s) AS fixes_in_window
    FROM coverage
    JOIN windows USING (subject)
    WHERE health = 'ok' AND finished_at >= since AND started_at <= until
)

SELECT
    subject,
    since,
    until,
    coalesce(sum(fixes_in_window), 0) AS fixes,
    CASE WHEN fixes > 0 THEN greatest(since, min(started_at)) END AS first_fix_at
FROM windows
LEFT JOIN days USING (subject)
GROUP BY subject, since, until
ORDER BY subject
