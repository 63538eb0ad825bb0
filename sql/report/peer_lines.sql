-- The tracks of the rides $trip_ids of the peers' model, in that order.
SELECT geometry
FROM peer_rides
WHERE trip_id IN (SELECT unnest($trip_ids))
ORDER BY list_position($trip_ids, trip_id);
