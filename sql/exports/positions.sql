-- The subjects' positions, ready for `hide_positions.sql`. A position is known by its subject and its coordinates,
-- so a stop and the trip that leaves it are shown or hidden together.
-- Reads the view `declared_positions`, which has the positions in every releasable table, with their column as `role`.

-- The stops that point to a home even where `anchors` has found none: those that hold an hour or more of the time
-- from midnight to four by the sun; or, for a subject with no such stop, those in which the data begins and ends.
CREATE TEMP VIEW homelike_stops AS
WITH by_the_sun AS (
    SELECT
        subject, lat, lon, status,
        epoch(started_at) / 3600 + lon / 15 AS arrival_h,
        epoch(finished_at) / 3600 + lon / 15 AS departure_h,
        ceil((arrival_h - 3) / 24) * 24 AS midnight_h,  -- of the first night that has an hour left at the arrival
        least(departure_h, midnight_h + 4) - greatest(arrival_h, midnight_h) AS night_h,
        started_at = min(started_at) OVER (PARTITION BY subject) AS is_first,
        started_at = max(started_at) OVER (PARTITION BY subject) AS is_last
    FROM stops
),
overnight AS (
    FROM by_the_sun WHERE night_h >= 1
)
SELECT subject, 'overnight' AS role, lat, lon
FROM overnight
UNION ALL
SELECT subject, 'first or last' AS role, lat, lon
FROM by_the_sun ANTI JOIN overnight USING (subject)
WHERE (is_first AND status IN ('start_unseen', 'partial')) OR (is_last AND status IN ('unfinished', 'partial'));

CREATE TEMP TABLE positions AS
SELECT subject, role, lat, lon, cell_lat(lat) AS cell_lat, cell_lon(lat, lon) AS cell_lon
FROM (FROM declared_positions UNION FROM homelike_stops)
WHERE lat IS NOT NULL AND lon IS NOT NULL;

-- Each transfer with the trip that it lies in.
CREATE TEMP TABLE transfers AS
SELECT stops.subject, trip_id, lat, lon
FROM stops
ASOF JOIN trips ON trips.subject = stops.subject AND trips.started_at <= stops.started_at
WHERE is_transfer AND stops.started_at < trips.finished_at;

-- The positions that would give away another, and so are hidden whenever that other one is.
CREATE TEMP TABLE telltale_positions AS
WITH homes_and_workplaces AS (
    SELECT subject, home_lat AS other_lat, home_lon AS other_lon FROM anchors
    UNION
    SELECT subject, work_lat, work_lon FROM anchors
),
-- The stops at a home or workplace scatter, and may fall in the next cell.
near_an_anchor AS (
    SELECT subject, lat, lon, other_lat, other_lon
    FROM positions JOIN homes_and_workplaces USING (subject)
    WHERE sqrt((lat - other_lat) ** 2 + (((lon - other_lon + 540) % 360 - 180) * cos(radians(lat))) ** 2)
        <= $same_place_degrees
),
-- A trip's first and last transfers are often the stations nearest to its ends.
on_the_way AS (
    SELECT transfers.subject, lat, lon, origin_lat, origin_lon FROM transfers JOIN trips USING (trip_id)
    UNION ALL
    SELECT transfers.subject, lat, lon, destination_lat, destination_lon FROM transfers JOIN trips USING (trip_id)
)
FROM near_an_anchor UNION FROM on_the_way;

CREATE TEMP TABLE hidden_positions (subject VARCHAR, lat DOUBLE, lon DOUBLE);

CREATE TEMP VIEW shown_positions AS
FROM positions ANTI JOIN hidden_positions USING (subject, lat, lon);

CREATE TEMP MACRO position_is_shown(of_subject, at_lat, at_lon) AS EXISTS (
    FROM shown_positions AS shown WHERE shown.subject = of_subject AND shown.lat = at_lat AND shown.lon = at_lon
);
