-- The calls of the ship $subject or at the port $place, each with the port that the ship reached next.
WITH ship_names AS (
    SELECT subject, value AS ship_name FROM subject_attributes WHERE name = 'ship_name'
)
SELECT
    calls.subject, calls.poi_id, calls.started_at, calls.ship_type, calls.status, wait_s, berth_s, port.lat, port.lon,
    coalesce(ship_name || ' (' || calls.subject || ')', calls.subject) AS ship,
    coalesce(port.name, 'Place ' || port.rank) AS port,
    next_port.poi_id AS next_poi_id,
    coalesce(next_port.name, 'Place ' || next_port.rank) AS next_port
FROM calls
JOIN pois AS port ON port.poi_id = calls.poi_id
LEFT JOIN ship_names ON ship_names.subject = calls.subject
LEFT JOIN voyages ON voyages.subject = calls.subject AND voyages.started_at = calls.finished_at
LEFT JOIN pois AS next_port ON next_port.poi_id = voyages.destination_poi_id
WHERE calls.subject = $subject OR calls.poi_id = $place
