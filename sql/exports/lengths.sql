-- The trips whose lengths are hidden, and with them those of their legs and of their voyage.

-- The ends and transfers of each trip, with whether the release shows their cell, and whether it shows their port.
CREATE TEMP TABLE trip_points AS
WITH points AS (
    SELECT subject, trip_id, origin_lat AS lat, origin_lon AS lon, origin_stop_id AS stop_id FROM trips
    UNION ALL
    SELECT subject, trip_id, destination_lat, destination_lon, destination_stop_id FROM trips
    UNION ALL
    SELECT subject, trip_id, lat, lon, NULL FROM transfers
),
stops_in_shown_calls AS (
    SELECT stop_id
    FROM visits
    SEMI JOIN shown_visitors USING (subject, poi_id)
    SEMI JOIN calls USING (subject, poi_id)
)
SELECT
    trip_id,
    position_is_shown(points.subject, points.lat, points.lon) AS shows_cell,
    EXISTS (FROM stops_in_shown_calls AS called WHERE called.stop_id = points.stop_id) AS shows_port
FROM points;

CREATE TEMP TABLE hidden_lengths AS
-- Lengths that lead from shown places to a hidden one would narrow it down.
SELECT trip_id
FROM trip_points
GROUP BY trip_id
HAVING bool_or(shows_cell OR shows_port) AND NOT bool_and(shows_cell) AND NOT bool_and(shows_port AND NOT shows_cell)
UNION
-- So would a length through a hidden port, once the voyages between shown ports are taken from it.
SELECT trip_id
FROM visits ANTI JOIN shown_visitors USING (subject, poi_id)
WHERE kind = 'turnaround'
UNION
-- A length gives a speed, which would tell a hidden mode.
SELECT trip_id
FROM mode_uses ANTI JOIN allowed_modes USING (trip_id, mode);

CREATE TEMP MACRO length_is_shown(of_trip) AS of_trip NOT IN (SELECT trip_id FROM hidden_lengths);

-- A voyage's length is the sum of its parts of trips.
CREATE TEMP VIEW voyages_with_hidden_lengths AS
SELECT voyage_id
FROM (FROM trips SEMI JOIN hidden_lengths USING (trip_id)) AS trips
JOIN voyages
    ON voyages.subject = trips.subject AND voyages.started_at < trips.finished_at AND trips.started_at < voyages.finished_at
UNION
SELECT voyage_id
FROM voyages
WHERE visit_is_shown(voyages.subject, origin_poi_id) <> visit_is_shown(voyages.subject, destination_poi_id);
