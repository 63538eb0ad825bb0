-- The retained GPS records of `old` that pruning may drop: those which a settled delivery has replaced and repeats in
-- every value, as a file that grows does each night.
CREATE TEMP TABLE needless_copies AS
-- A delivery is settled if it is accepted, had arrived by the $oldest kept run, and has an accepted successor.
-- So withdrawing or refusing a file's newest version loses nothing.
WITH settled AS (
    SELECT delivery_id, arrived_run
    FROM old.main.files
    JOIN old.main.admissions USING (delivery_id)
    WHERE status = 'accepted'
    QUALIFY revision < max(revision) OVER (PARTITION BY file) AND arrived_run <= $oldest
),

-- Each record's values as one number.
records AS NOT MATERIALIZED (
    SELECT
        delivery_id, line, replaced_by, subject, time,
        hash(*COLUMNS(* EXCLUDE (delivery_id, file, line, replaced_by))) AS values_hash
    FROM (FROM old.main.raw_fixes UNION ALL BY NAME FROM old.main.retained_fixes)
)

SELECT delivery_id, line
FROM records AS copy
SEMI JOIN (FROM records SEMI JOIN settled USING (delivery_id)) AS restating
    ON restating.delivery_id = copy.replaced_by
    AND restating.subject = copy.subject
    AND restating.time = copy.time
    AND restating.values_hash = copy.values_hash
SEMI JOIN (FROM old.history.retained_fixes WHERE retired_run IS NULL AND added_run <= $oldest) AS long_retained
    USING (delivery_id, line);
