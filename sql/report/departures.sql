-- When and where the newest trips began, of those whose start was seen.
SELECT epoch(started_at) AS time_s, origin_lat AS lat, origin_lon AS lon
FROM trips
WHERE status IN ('complete', 'unfinished', 'given', 'paid')
ORDER BY started_at DESC, trip_id
LIMIT $most
