-- What the totals need of the legs.
SELECT subject, trip_id, started_at, finished_at, mode, inferred_mode, distance_m FROM legs ORDER BY subject, started_at;
