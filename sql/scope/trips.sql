-- The trips, retired ones too, whose own rows changed or that overlap a change.
-- A correction that is typed to the minute may lie up to a minute before the trip that it means.
WITH wanted AS (
    SELECT subject, trip_id FROM changed_trips
    UNION
    SELECT subject, trip_id
    FROM trips JOIN touched USING (subject)
    WHERE finished_at >= since AND started_at - INTERVAL 1 MINUTE <= until
)
SELECT subject, trip_id, min(started_at) - INTERVAL 1 MINUTE AS since, max(finished_at) AS until
FROM history.trips SEMI JOIN wanted USING (subject, trip_id)
GROUP BY ALL
