-- One subject's healthy fixes in a span of time, and on each side of it as far as the third stop, or else the end of
-- the data. So every stop and trip that touches the span is whole, even once the nearest stop is removed.
WITH
activities AS (
    SELECT started_at, finished_at FROM stops WHERE subject = $subject AND NOT is_transfer
),
ends AS (
    SELECT
        (SELECT max(started_at, 3)[3] FROM activities WHERE epoch(started_at) < $since_s) AS since,
        (SELECT min(finished_at, 3)[3] FROM activities WHERE epoch(finished_at) > $until_s) AS until
)
FROM fixes
ANTI JOIN (SELECT day FROM coverage WHERE subject = $subject AND health <> 'ok') USING (day)
WHERE subject = $subject
    AND time >= (SELECT coalesce(since, '-infinity') FROM ends)
    AND time <= (SELECT coalesce(until, 'infinity') FROM ends)
ORDER BY time
