-- For each subject whose records this run has changed:
--   since, until            the time in which a record may now be accepted or rejected otherwise;
--   first_day, last_day     the local days that this time can fall on, in any zone from UTC-12 to UTC+14;
--   read_since, read_until  the time whose records are needed to judge all of those days;
--   records                 about how many records that is.
CREATE TEMP TABLE windows AS
WITH changed AS (
    SELECT subject, time FROM history.raw_fixes WHERE added_run = $run
    UNION ALL
    SELECT subject, time FROM history.raw_fixes WHERE retired_run = $run
    UNION ALL
    SELECT subject, time FROM raw_fixes
    WHERE delivery_id IN (SELECT delivery_id FROM history.quarantine WHERE $run IN (added_run, retired_run))
),

touched AS (
    SELECT
        subject,
        min(time) - to_seconds($reach_s) AS since,
        max(time) + to_seconds($reach_s) AS until,
        (since - INTERVAL 12 HOURS)::DATE AS first_day,
        (until + INTERVAL 14 HOURS)::DATE AS last_day,
        count(*) AS records
    FROM changed
    WHERE subject IS NOT NULL AND time IS NOT NULL
    GROUP BY subject
)

SELECT
    touched.* EXCLUDE (records),
    least(since, min(coverage.started_at)) - to_seconds($reach_s) AS read_since,
    greatest(until, max(coverage.finished_at)) + to_seconds($reach_s) AS read_until,
    touched.records + coalesce(sum(coverage.fixes), 0) AS records
FROM touched
LEFT JOIN coverage ON coverage.subject = touched.subject AND coverage.day BETWEEN first_day AND last_day
GROUP BY touched.subject, since, until, first_day, last_day, touched.records;
