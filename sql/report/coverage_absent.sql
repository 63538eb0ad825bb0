-- The subjects with no fix since a day, of whom $most are listed. Those who were seen last come first.
SELECT subject, max(day) AS last_day, count(*) OVER () AS all_absent
FROM coverage
GROUP BY subject
HAVING last_day < $since
ORDER BY last_day DESC, subject
LIMIT $most
