-- The window that holds all of a subject's changes.
SELECT subject, min(since) AS since, max(coalesce(until, since)) AS until
FROM changes
WHERE subject IS NOT NULL AND since IS NOT NULL
GROUP BY subject
