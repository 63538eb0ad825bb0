-- The rides of the peers' model, in the model's order.
FROM peer_rides ORDER BY subject, started_at;
