-- The rides of the peers' model as they are stored, in the model's order.
SELECT * EXCLUDE (geometry, added_run, retired_run)
FROM history.peer_rides
WHERE retired_run IS NULL
ORDER BY subject, started_at;
