-- The functions that an anonymised export applies to its columns.
SET VARIABLE inner_key = $inner_key;
SET VARIABLE outer_key = $outer_key;
SET VARIABLE cell = $cell_degrees;
SET VARIABLE least = $min_subjects;
SET VARIABLE step = $time_step_s;

-- HMAC-SHA256, cut to 80 bits. The letter keeps it text in a spreadsheet.
CREATE TEMP MACRO pseudonym(id) AS
    'x' || sha256(getvariable('outer_key') || unhex(sha256(getvariable('inner_key') || encode(id))))[1:20];

CREATE TEMP MACRO middle(value, low, high, width) AS
    round(low + (least(floor((value - low) / width), ceil((high - low) / width - 0.5) - 1) + 0.5) * width, 5);
CREATE TEMP MACRO coarse_lat(lat) AS if(lat IS NULL, NULL, middle(lat, -90, 90, getvariable('cell')));
CREATE TEMP MACRO coarse_lon(lat, lon) AS if(lon IS NULL, NULL,
    middle(lon, -180, 180, 360 / greatest(1, round(360 * cos(radians(coarse_lat(lat))) / getvariable('cell')))));
CREATE TEMP MACRO coarse_time(time) AS time_bucket(to_seconds(getvariable('step')), time);

CREATE TEMP MACRO many(subjects) AS subjects >= getvariable('least');
CREATE TEMP MACRO in_crowd(subject, lat, lon) AS
    many(count(DISTINCT subject) OVER (PARTITION BY coarse_lat(lat), coarse_lon(lat, lon)));

-- A poi that few subjects share is hidden, and a zone keeps its name.
CREATE TEMP MACRO place(id) AS CASE
    WHEN id IN (SELECT poi_id FROM pois WHERE many(subjects)) THEN pseudonym(id)
    WHEN id NOT IN (SELECT poi_id FROM pois) THEN id
END;
CREATE TEMP MACRO well_used(edge) AS
    edge IN (SELECT edge_id FROM traversals GROUP BY edge_id HAVING many(count(DISTINCT subject)));
