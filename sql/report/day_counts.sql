-- Person-days by status, the valid first. `share` is each count over the largest, for the length of its bar.
SELECT status, is_valid, count(*) AS days, count(*) / max(count(*)) OVER () AS share
FROM days
GROUP BY status, is_valid
ORDER BY is_valid DESC, share DESC, status
