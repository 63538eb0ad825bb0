-- How tracked and reported trips correspond. `share` is each count over the largest, for the length of its bar.
-- A row of `reconciliation` is a link, so a reported trip that was split, or a tracked one that merged others, has several.
SELECT
    outcome,
    count(DISTINCT (subject, if(outcome = 'split', diary_started_at, coalesce(gps_started_at, diary_started_at)))) AS trips,
    trips / max(trips) OVER () AS share
FROM reconciliation
WHERE is_counted
GROUP BY outcome
ORDER BY outcome <> 'matched', trips DESC, outcome
