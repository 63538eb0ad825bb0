-- The cases that wait for a reviewer, the newest night's first, and the worst first within a night.
SELECT trip_id
FROM history.anomalies LEFT JOIN verdicts USING (trip_id)
WHERE is_detour AND retired_run IS NULL
ORDER BY verdict IS NOT NULL, added_run DESC, detour_score DESC, trip_id
LIMIT $most
