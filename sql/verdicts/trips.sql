-- The trips that a verdict can be about.
SELECT subject, trip_id, started_at, finished_at FROM anomalies;
