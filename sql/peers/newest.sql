-- The time at which the oldest of the newest $most trips began, of those that may be fares.
SELECT coalesce(min(started_at), $earliest) AS since
FROM (SELECT started_at FROM trips WHERE occupied IS NOT false ORDER BY started_at DESC LIMIT $most);
