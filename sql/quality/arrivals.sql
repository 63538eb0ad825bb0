-- The deliveries to judge: those of this run, or on a rebuild all but the unreadable ones that a later one dismissed.
CREATE TEMP TABLE arrivals AS
SELECT delivery_id, file, revision, role, records, problem
FROM history.files
WHERE retired_run IS NULL AND added_run >= $since_run
    AND (problem IS NULL OR (file, revision) IN (SELECT (file, max(revision)) FROM files GROUP BY file));

SELECT count(*) AS deliveries, coalesce(sum(records) FILTER (role = 'gps'), 0)::BIGINT AS records FROM arrivals;
