-- Fill a fresh warehouse with what the one called `old` keeps of everyone but one subject. `names` gives the name of
-- each file with that subject's id masked. Which records count is copied too, so that nobody else's rows change.

-- The subject's records. Another reading of the same version may have the same lines under another id.
CREATE TEMP VIEW kept_lines AS
SELECT delivery_id, line, subject FROM old.main.raw_fixes
UNION ALL SELECT delivery_id, line, subject FROM old.main.raw_diary
UNION ALL SELECT delivery_id, line, subject FROM old.main.retained_fixes
UNION ALL SELECT delivery_id, line, subject FROM old.main.retained_diary;

CREATE TEMP TABLE their_lines AS
SELECT DISTINCT reading.delivery_id, line
FROM kept_lines
JOIN old.main.files AS version USING (delivery_id)
JOIN old.main.files AS reading ON reading.file = version.file AND reading.revision = version.revision
WHERE subject = $subject;

-- For each delivery with records: how many are the subject's, and whether it holds anyone else.
CREATE TEMP TABLE holders AS
SELECT
    delivery_id,
    count(their_lines.line) AS their_records,
    bool_or(their_lines.line IS NULL AND subject IS NOT NULL) AS has_others
FROM kept_lines
LEFT JOIN their_lines USING (delivery_id, line)
GROUP BY delivery_id;

DROP VIEW kept_lines;

-- A delivery that names nobody else goes whole, since its other values may give the subject away. So does an
-- unreadable one, which the run reads again unless it was withdrawn.
CREATE TEMP TABLE kept_deliveries AS
SELECT delivery_id, coalesce(their_records, 0) AS their_records
FROM old.main.files
LEFT JOIN holders USING (delivery_id)
WHERE (problem IS NULL OR is_withdrawn) AND (has_others OR coalesce(their_records, 0) = 0);

INSERT INTO history.files BY NAME
SELECT
    files.* REPLACE (name.masked AS file, path.masked AS relative_path, records - their_records AS records, NULL AS problem),
    $run AS added_run
FROM old.main.files
JOIN kept_deliveries USING (delivery_id)
JOIN names AS name ON name.given = file
LEFT JOIN names AS path ON path.given = relative_path;

-- A delivery that held the subject loses its sample, whose middle may be their home. If it was refused, perhaps for
-- their records, it loses its `rules` too, so that the gate judges it again.
INSERT INTO history.admissions BY NAME
SELECT admissions.*, $run AS added_run
FROM old.main.admissions
JOIN kept_deliveries USING (delivery_id)
WHERE their_records = 0
UNION ALL BY NAME
SELECT delivery_id, status, was_accepted, if(reason IS NULL, rules, NULL) AS rules, $run AS added_run
FROM old.main.admissions
JOIN kept_deliveries USING (delivery_id)
WHERE their_records > 0;

-- Rows of other subjects. Each takes the present name of its file, which is masked.
CREATE TEMP MACRO others(records) AS TABLE
SELECT given.* REPLACE (files.file AS file)
FROM query_table(records) AS given
JOIN files USING (delivery_id)
ANTI JOIN their_lines USING (delivery_id, line);

INSERT INTO history.raw_fixes BY NAME
SELECT * REPLACE ($run AS added_run) FROM others('old.history.raw_fixes') WHERE retired_run IS NULL;

INSERT INTO history.raw_diary BY NAME SELECT *, $run AS added_run FROM others('old.main.raw_diary');

-- A record that the subject's records replaced may be the subject's too, under a wrong id. So a retained record is
-- dropped if the delivery that replaced it goes whole, or if that delivery has the same fix under the subject's id.
CREATE TEMP TABLE their_fixes AS
SELECT delivery_id, time, lat, lon FROM old.main.raw_fixes WHERE subject = $subject
UNION
SELECT delivery_id, time, lat, lon FROM old.main.retained_fixes WHERE subject = $subject;

INSERT INTO history.retained_fixes BY NAME
SELECT *, $run AS added_run
FROM others('old.main.retained_fixes') AS retained
ANTI JOIN their_fixes
    ON their_fixes.delivery_id = replaced_by AND their_fixes.time = retained.time
    AND their_fixes.lat = retained.lat AND their_fixes.lon = retained.lon
WHERE replaced_by IS NULL OR replaced_by IN (SELECT delivery_id FROM kept_deliveries);

INSERT INTO history.retained_diary BY NAME
SELECT *, $run AS added_run
FROM others('old.main.retained_diary')
WHERE replaced_by IS NULL OR replaced_by IN (SELECT delivery_id FROM kept_deliveries);

INSERT INTO history.forgotten BY NAME
SELECT digest, $run AS added_run FROM (FROM old.main.forgotten UNION SELECT sha256($subject));
