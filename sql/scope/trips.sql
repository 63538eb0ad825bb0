-- The trips, retired ones too, whose own rows changed or that overlap a change.
WITH wanted AS (
    SELECT subject, trip_id FROM changed_trips
    UNION
    SELECT subject, trip_id FROM trips JOIN touched USING (subject) WHERE finished_at >= since AND started_at <= until
)
SELECT subject, trip_id, min(started_at) AS since, max(finished_at) AS until
FROM history.trips SEMI JOIN wanted USING (subject, trip_id)
GROUP BY ALL
