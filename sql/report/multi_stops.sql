-- The rides with several stops on which no reviewer has decided: those of the newest run first, and then the longest.
WITH listed AS (
    SELECT
        trip_id, subject, epoch(started_at) AS start_s, pattern, driven_m, reference_m,
        added_run, coalesce(excess_m, driven_m) AS length_m
    FROM history.anomalies
    ANTI JOIN verdicts USING (trip_id)
    WHERE reason = 'multi_stop' AND retired_run IS NULL
    ORDER BY added_run DESC, length_m DESC, trip_id
    LIMIT $most
)
SELECT listed.* EXCLUDE (added_run, length_m), origin_lat, origin_lon
FROM listed
JOIN history.trips USING (trip_id)
WHERE trips.retired_run IS NULL
ORDER BY listed.added_run DESC, length_m DESC, trip_id
