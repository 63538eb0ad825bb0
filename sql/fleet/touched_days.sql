-- The local days whose figures may have changed, in order, or $all of them. Reads the views `changed_<table>`.
WITH
changes AS (
    SELECT subject, min(time) AS since, max(time) AS until FROM changed_fixes WHERE NOT $all GROUP BY subject, day
    UNION ALL SELECT subject, started_at, finished_at FROM changed_coverage
    UNION ALL SELECT subject, started_at, finished_at FROM changed_stops
    UNION ALL SELECT subject, started_at, finished_at FROM changed_trips
    UNION ALL SELECT subject, started_at, finished_at FROM changed_anomalies
    UNION ALL SELECT subject, started_at, finished_at FROM anomalies SEMI JOIN changed_verdicts USING (trip_id)
),
-- A change also touches a day that ends or begins within $silence_s of it, since the step from one day to the next is shared.
nearby_days AS (
    SELECT day
    FROM coverage
    JOIN changes USING (subject)
    WHERE NOT $all AND started_at <= until + to_seconds($silence_s) AND finished_at >= since - to_seconds($silence_s)
)
SELECT day FROM nearby_days
UNION SELECT day FROM changed_coverage
UNION SELECT day FROM coverage WHERE $all
UNION SELECT day FROM vehicle_days WHERE $all
ORDER BY day;
