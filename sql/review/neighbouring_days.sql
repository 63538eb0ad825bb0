-- Where to go from a subject's day: to their days with fixes before and after it, or to the next most doubtful day.
WITH by_doubt AS (
    SELECT subject, day, doubt, doubt_reasons, lead({'subject': subject, 'day': day}) OVER in_order AS next_doubtful
    FROM days
    WHERE status <> 'no_data'
    WINDOW in_order AS (ORDER BY doubt DESC NULLS LAST, subject, day)
)
SELECT
    (SELECT max(day) FROM coverage WHERE subject = $subject AND day < $day) AS day_before,
    (SELECT min(day) FROM coverage WHERE subject = $subject AND day > $day) AS day_after,
    any_value(doubt_reasons) AS doubt_reasons,
    any_value(next_doubtful) AS next_doubtful
FROM by_doubt
WHERE subject = $subject AND day = $day
