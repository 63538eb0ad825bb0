-- How tracked and reported trips correspond. `share` is each count over the largest, for the length of its bar.
SELECT outcome, count(*) AS trips, count(*) / max(count(*)) OVER () AS share
FROM reconciliation
WHERE is_counted
GROUP BY outcome
ORDER BY outcome <> 'matched', trips DESC, outcome
