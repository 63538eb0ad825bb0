-- The deliveries to judge: those of this run, or on a rebuild all of them.
CREATE TEMP TABLE arrivals AS
SELECT delivery_id, file, revision, role, records, problem
FROM history.files
WHERE retired_run IS NULL AND added_run >= $since_run;

SELECT count(*) AS deliveries FROM arrivals;
