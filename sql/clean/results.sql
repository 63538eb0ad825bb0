-- `fresh_<table>` holds the batch's results, and `stale_<table>` the stored rows that they replace.
-- Results outside the windows were judged without all their neighbours, and are left out.
CREATE OR REPLACE TEMP TABLE batch AS
FROM batches WHERE number = $number;

CREATE OR REPLACE TEMP VIEW stale_fixes AS
SELECT subject, since, until FROM batch WHERE since <= stored_until;

CREATE OR REPLACE TEMP VIEW fresh_rejects AS
SELECT reject.*, files.file, 'gps' AS role
FROM cleaned_rejects AS reject
JOIN files USING (delivery_id)
SEMI JOIN batch ON reject.subject = batch.subject AND reject.time BETWEEN since AND until;

CREATE OR REPLACE TEMP VIEW stale_rejects AS
SELECT subject, since, until, 'gps' AS role FROM batch;

CREATE OR REPLACE TEMP VIEW fresh_coverage AS
FROM cleaned_coverage AS days
SEMI JOIN batch ON days.subject = batch.subject AND days.day::DATE BETWEEN first_day AND last_day;

CREATE OR REPLACE TEMP VIEW stale_coverage AS
SELECT subject, day FROM coverage
SEMI JOIN batch ON coverage.subject = batch.subject AND coverage.day BETWEEN first_day AND last_day;
