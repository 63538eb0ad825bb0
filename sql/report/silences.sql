-- The longest silences at sea during which other ships were heard, and how many such there are.
SELECT *, strftime(started_at, '%Y-%m-%d %H:%M') AS began, count(*) OVER () AS total
FROM silences
WHERE outage_s = 0
ORDER BY duration_s DESC, subject, started_at
LIMIT $most
