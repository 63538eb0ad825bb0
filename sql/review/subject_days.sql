-- The days on which one subject has a fix or a diary entry. Where the survey has no day for an entry, UTC gives its date.
WITH
own_days AS (
    FROM days WHERE subject = $subject
),
diary_days AS (
    SELECT coalesce(own_days.day, entry.started_at::DATE) AS day, count(*) AS diary_entries
    FROM (FROM diary WHERE subject = $subject) AS entry
    LEFT JOIN own_days ON entry.started_at >= own_days.started_at AND entry.started_at < own_days.finished_at
    GROUP BY ALL
)
SELECT
    $subject AS subject, day, fixes, tracked.observed_s, diary_entries,
    coalesce(nullif(health, 'ok'), status, health) AS status
FROM (FROM coverage WHERE subject = $subject) AS tracked
FULL JOIN diary_days USING (day)
LEFT JOIN own_days USING (day)
