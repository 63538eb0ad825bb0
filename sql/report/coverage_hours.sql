-- For each health, its subject-days in the period. `by_hours` counts those that were observed for 0 to 23 whole hours.
WITH
-- The days of the period. One that was observed for 24 hours counts under 23.
shown_days AS (
    SELECT health, subject, fixes, floor(least(observed_s // 3600, 23))::INTEGER AS whole_hours
    FROM coverage
    WHERE day BETWEEN $since AND $until
),
by_health AS (
    SELECT
        health,
        count(*) AS days,
        count(DISTINCT subject) AS subjects,
        sum(fixes)::BIGINT AS fixes,
        histogram(whole_hours) AS days_by_hours
    FROM shown_days
    GROUP BY health
)
SELECT health, days, subjects, fixes, [coalesce(days_by_hours[hours], 0) FOR hours IN range(24)] AS by_hours
FROM by_health
ORDER BY health <> 'ok', health
