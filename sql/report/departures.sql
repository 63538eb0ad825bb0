-- When and where the newest of `counted_trips` began, of those whose start was seen.
SELECT epoch(started_at) AS time_s, origin_lat AS lat, origin_lon AS lon
FROM counted_trips
WHERE status NOT IN ('start_unseen', 'partial')
ORDER BY started_at DESC, trip_id
LIMIT $most
