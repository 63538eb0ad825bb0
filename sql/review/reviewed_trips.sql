-- The rides that the ids in the frame `given` name. If some id names none, as when a start has moved, all rides.
SELECT subject, trip_id, started_at, finished_at
FROM anomalies
WHERE trip_id IN (SELECT trip_id FROM given) OR EXISTS (FROM given ANTI JOIN anomalies USING (trip_id))
