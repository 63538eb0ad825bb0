-- The time at which the oldest of the newest $most trips began.
SELECT min(started_at) AS since FROM (SELECT started_at FROM trips ORDER BY started_at DESC LIMIT $most);
