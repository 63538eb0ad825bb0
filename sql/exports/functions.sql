-- The functions that every release uses: pseudonyms, coarse values, and the tests of how many subjects there are.
SET VARIABLE inner_key = $inner_key;
SET VARIABLE outer_key = $outer_key;
SET VARIABLE cell_degrees = $cell_degrees;
SET VARIABLE min_subjects = $min_subjects;
SET VARIABLE time_step_s = $time_step_s;

-- HMAC-SHA256, cut to 80 bits. The leading letter keeps it text in a spreadsheet.
CREATE TEMP MACRO inner_digest(id) AS unhex(sha256(getvariable('inner_key') || encode(id)));
CREATE TEMP MACRO pseudonym(id) AS 'x' || sha256(getvariable('outer_key') || inner_digest(id))[1:20];

-- The middle of the band that holds a value, when the range from `low` to `high` is cut into bands of one width.
-- A last band of under half that width is joined to the one before it.
CREATE TEMP MACRO last_band(low, high, width) AS ceil((high - low) / width - 0.5) - 1;
CREATE TEMP MACRO middle_of_band(value, low, high, width) AS
    round(low + (least(floor((value - low) / width), last_band(low, high, width)) + 0.5) * width, 5);

-- The middle of the cell that holds a position. Rows nearer a pole have fewer cells, so all are about equally wide.
CREATE TEMP MACRO cell_lat(lat) AS middle_of_band(lat, -90, 90, getvariable('cell_degrees'));
CREATE TEMP MACRO cells_in_row(lat) AS
    greatest(1, round(360 * cos(radians(cell_lat(lat))) / getvariable('cell_degrees')));
CREATE TEMP MACRO cell_lon(lat, lon) AS middle_of_band(lon, -180, 180, 360 / cells_in_row(lat));

CREATE TEMP MACRO coarse_time(time) AS time_bucket(to_seconds(getvariable('time_step_s')), time);
CREATE TEMP MACRO coarse_length(metres) AS round(metres, -2);
CREATE TEMP MACRO coarse_duration(seconds) AS round(seconds / 60) * 60;
CREATE TEMP MACRO three_digits(value) AS format('{:.3g}', value)::DOUBLE;

-- Whether a number of distinct subjects is enough to stand behind a released figure.
CREATE TEMP MACRO are_enough(subjects) AS subjects >= getvariable('min_subjects');

-- An aggregate over each subject's number of rows: the most rows that too few subjects have between them.
-- Any larger number of those rows comes from enough subjects. So a figure can be cleared when we know how many of
-- the rows are behind it, but not which.
CREATE TEMP MACRO most_from_too_few(rows_of_subject) AS
    list_sum(list(rows_of_subject ORDER BY rows_of_subject DESC)[1:getvariable('min_subjects') - 1]);
