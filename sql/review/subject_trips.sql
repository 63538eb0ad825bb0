-- One subject's trips, with the names of their ends, and what the detour check made of them or else their mode.
SELECT
    trips.trip_id, trips.started_at, trips.distance_m,
    epoch(trips.finished_at - trips.started_at) AS duration_s,
    trips.origin_lat AS lat,
    trips.origin_lon AS lon,
    origin.name AS origin,
    destination.name AS destination,
    coalesce(anomalies.reason, if(trips.occupied = false, 'vacant', trips.main_mode)) AS outcome
FROM (FROM trips WHERE subject = $subject) AS trips
LEFT JOIN stop_names AS origin ON origin.stop_id = trips.origin_stop_id
LEFT JOIN stop_names AS destination ON destination.stop_id = trips.destination_stop_id
LEFT JOIN anomalies ON anomalies.trip_id = trips.trip_id
