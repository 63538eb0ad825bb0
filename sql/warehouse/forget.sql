-- Fill a fresh warehouse with what the one called `old` keeps of everyone but one subject. `names` gives the name of
-- each file with that subject's id masked. Which records count is copied too, so that nobody else's rows change.

-- For each delivery with records: whether it holds the subject, and whether it holds anyone else.
CREATE TEMP TABLE holders AS
SELECT delivery_id, bool_or(subject = $subject) AS has_them, bool_or(subject != $subject) AS has_others
FROM (
    SELECT delivery_id, subject FROM old.main.raw_fixes
    UNION SELECT delivery_id, subject FROM old.main.raw_diary
    UNION SELECT delivery_id, subject FROM old.main.retained_fixes
    UNION SELECT delivery_id, subject FROM old.main.retained_diary
)
GROUP BY delivery_id;

-- A delivery that names nobody else goes whole, since its other values may give the subject away. So does an
-- unreadable one, which the run reads again.
CREATE TEMP TABLE kept_deliveries AS
SELECT delivery_id
FROM old.main.files
LEFT JOIN holders USING (delivery_id)
WHERE problem IS NULL AND (has_others OR has_them IS NOT true);

INSERT INTO history.files BY NAME
SELECT files.* REPLACE (name.masked AS file, path.masked AS relative_path), $run AS added_run
FROM old.main.files
SEMI JOIN kept_deliveries USING (delivery_id)
JOIN names AS name ON name.given = file
LEFT JOIN names AS path ON path.given = relative_path;

INSERT INTO history.admissions BY NAME
SELECT *, $run AS added_run FROM old.main.admissions SEMI JOIN kept_deliveries USING (delivery_id);

-- Rows of other subjects. Each takes the present name of its file, which is masked.
CREATE TEMP MACRO others(records) AS TABLE
SELECT given.* REPLACE (files.file AS file)
FROM query_table(records) AS given
JOIN files USING (delivery_id)
WHERE subject IS DISTINCT FROM getvariable('subject');

SET VARIABLE subject = $subject;

INSERT INTO history.raw_fixes BY NAME SELECT *, $run AS added_run FROM others('old.main.raw_fixes');
INSERT INTO history.raw_diary BY NAME SELECT *, $run AS added_run FROM others('old.main.raw_diary');

-- A record that the subject's records replaced may be the subject's too, under a wrong id. So a retained record is
-- dropped if the delivery that replaced it goes whole, or if that delivery has the same fix under the subject's id.
CREATE TEMP VIEW their_fixes AS
SELECT delivery_id, time, lat, lon FROM old.main.raw_fixes WHERE subject = getvariable('subject')
UNION
SELECT delivery_id, time, lat, lon FROM old.main.retained_fixes WHERE subject = getvariable('subject');

INSERT INTO history.retained_fixes BY NAME
SELECT *, $run AS added_run
FROM others('old.main.retained_fixes') AS retained
ANTI JOIN their_fixes
    ON their_fixes.delivery_id = replaced_by AND their_fixes.time = retained.time
    AND their_fixes.lat = retained.lat AND their_fixes.lon = retained.lon
WHERE replaced_by IS NULL OR replaced_by IN (FROM kept_deliveries);

INSERT INTO history.retained_diary BY NAME
SELECT *, $run AS added_run
FROM others('old.main.retained_diary')
WHERE replaced_by IS NULL OR replaced_by IN (FROM kept_deliveries);

INSERT INTO history.forgotten BY NAME
SELECT digest, $run AS added_run FROM (FROM old.main.forgotten UNION SELECT sha256($subject));

DROP VIEW their_fixes;
RESET VARIABLE subject;
