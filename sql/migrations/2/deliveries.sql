-- Format 1 knew less about each delivery. The next run finds out which files are still there.
UPDATE history.files
SET
    arrived_run = arrivals.run_id,
    arrived_at = arrivals.started_at,
    reading_keys = '',
    settings_used = '{}',
    is_present = true,
    is_chosen = true,
    is_withdrawn = false
FROM (
    SELECT delivery_id, run_id, coalesce(started_at, (SELECT min(started_at) FROM history.runs)) AS started_at
    FROM (SELECT delivery_id, min(added_run) AS run_id FROM history.files GROUP BY delivery_id)
    LEFT JOIN history.runs USING (run_id)
) AS arrivals
WHERE files.delivery_id = arrivals.delivery_id;

-- Format 1 retired the records that it took to be replaced, and some of them were not. Keep them all, so that the
-- next run can apply today's rule to them.
CREATE TEMP TABLE overwritten AS
SELECT delivery_id
FROM history.files
WHERE retired_run IS NULL
QUALIFY revision < max(revision) OVER (PARTITION BY file);

INSERT INTO history.retained_fixes BY NAME
SELECT * REPLACE (getvariable('first_run') AS added_run, NULL AS retired_run)
FROM history.raw_fixes
SEMI JOIN overwritten USING (delivery_id)
QUALIFY row_number() OVER (PARTITION BY delivery_id, line ORDER BY retired_run DESC NULLS FIRST) = 1
    AND raw_fixes.retired_run IS NOT NULL;

INSERT INTO history.retained_diary BY NAME
SELECT * REPLACE (getvariable('first_run') AS added_run, NULL AS retired_run)
FROM history.raw_diary
SEMI JOIN overwritten USING (delivery_id)
QUALIFY row_number() OVER (PARTITION BY delivery_id, line ORDER BY retired_run DESC NULLS FIRST) = 1
    AND raw_diary.retired_run IS NOT NULL;

DROP TABLE overwritten;

-- Format 1 wrote down only the deliveries that it refused.
INSERT INTO history.admissions BY NAME
SELECT
    delivery_id,
    if(reason IS NULL, 'accepted', 'refused') AS status,
    reason,
    reason IS NULL AS was_accepted,
    getvariable('first_run') AS added_run
FROM (SELECT delivery_id FROM history.files WHERE retired_run IS NULL)
LEFT JOIN (SELECT delivery_id, reason FROM history.quarantine WHERE retired_run IS NULL) USING (delivery_id);

-- Format 1 kept the road map among the models.
UPDATE history.models SET retired_run = getvariable('first_run') WHERE name = 'roads' AND retired_run IS NULL;
