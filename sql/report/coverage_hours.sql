-- For each health, its subject-days by whole hours observed.
WITH counted AS (
    SELECT health, count(*) AS days, count(DISTINCT subject) AS subjects, sum(fixes)::BIGINT AS fixes,
           histogram(least(observed_s // 3600, 23).floor()::INTEGER) AS hours
    FROM coverage
    WHERE day BETWEEN $since AND $until
    GROUP BY health
)
SELECT * EXCLUDE (hours), [coalesce(hours[hour], 0) FOR hour IN range(24)] AS by_hours
FROM counted
ORDER BY health <> 'ok', health
