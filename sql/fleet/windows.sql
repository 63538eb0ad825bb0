-- For each vehicle with fixes on the `days`, a window that holds them and every step that counts toward those days.
-- A step counts if it lasts at most $silence_s, or lies within a trip.
WITH heard AS (
    SELECT
        subject,
        min(started_at) - to_seconds($silence_s) AS since,
        max(finished_at) + to_seconds($silence_s) AS until
    FROM coverage
    WHERE day IN (SELECT day::DATE FROM days)
    GROUP BY subject
)
SELECT heard.subject, least(since, min(started_at)) AS since, greatest(until, max(finished_at)) AS until
FROM heard
LEFT JOIN trips ON trips.subject = heard.subject AND finished_at >= since AND started_at <= until
GROUP BY heard.subject, heard.since, heard.until;
