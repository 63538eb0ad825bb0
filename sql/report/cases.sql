-- The detour cases. Those with no verdict come first, then those of the newest run, and then the worst.
SELECT trip_id
FROM history.anomalies LEFT JOIN verdicts USING (trip_id)
WHERE is_detour AND retired_run IS NULL
ORDER BY verdict IS NOT NULL, added_run DESC, detour_score DESC, trip_id
LIMIT $most
