-- The ships' long silences at sea.
WITH ship_names AS (
    SELECT subject, value AS ship_name FROM subject_attributes WHERE name = 'ship_name'
)
SELECT silences.*, origin_lat AS lat, origin_lon AS lon, coalesce(ship_name || ' (' || subject || ')', subject) AS ship
FROM silences LEFT JOIN ship_names USING (subject)
