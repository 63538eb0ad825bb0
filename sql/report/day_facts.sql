-- What is known of each subject's day in the frame `wanted`, and where the subject was when it began and ended.
WITH
-- A day with only a diary takes its places from the nearest day that has fixes.
nearest AS (
    SELECT day_number, subject, coverage.day, started_at, finished_at
    FROM wanted JOIN coverage USING (subject)
    QUALIFY row_number() OVER (PARTITION BY day_number ORDER BY abs(coverage.day - wanted.day), coverage.day) = 1
),
ends AS (
    SELECT day_number, arg_min([lat, lon], time) AS first_position, arg_max([lat, lon], time) AS last_position
    FROM fixes JOIN nearest USING (subject, day)
    WHERE time IN (started_at, finished_at)
    GROUP BY day_number
)
SELECT
    wanted.subject, wanted.day, first_position, last_position,
    coverage.fixes, coverage.observed_s, coverage.health, days.status,
    epoch(least(coverage.started_at, days.started_at)) AS first_s,
    epoch(greatest(coverage.finished_at, days.finished_at)) AS last_s
FROM wanted
LEFT JOIN ends USING (day_number)
LEFT JOIN coverage ON coverage.subject = wanted.subject AND coverage.day = wanted.day
LEFT JOIN days ON days.subject = wanted.subject AND days.day = wanted.day
ORDER BY day_number
