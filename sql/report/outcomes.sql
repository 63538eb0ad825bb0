-- How tracked and reported trips correspond. `share` is of the largest count.
SELECT outcome, count(*) AS trips, count(*) / max(count(*)) OVER () AS share
FROM reconciliation
WHERE is_counted
GROUP BY outcome
ORDER BY outcome <> 'matched', trips DESC, outcome
