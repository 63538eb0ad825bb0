-- The rides with several stops on which no reviewer has decided: those of the newest run first, and then the longest.
SELECT
    trip_id, anomalies.subject, epoch(anomalies.started_at) AS start_s, origin_lat, origin_lon,
    pattern, driven_m, reference_m
FROM history.anomalies
JOIN trips USING (trip_id)
ANTI JOIN verdicts USING (trip_id)
WHERE reason = 'multi_stop' AND retired_run IS NULL
ORDER BY added_run DESC, coalesce(excess_m, driven_m) DESC, trip_id
LIMIT $most
