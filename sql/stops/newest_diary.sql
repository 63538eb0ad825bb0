-- The newest $most rows of the diaries, in order.
FROM (FROM diary ORDER BY started_at DESC, subject, finished_at LIMIT $most) ORDER BY ALL;
