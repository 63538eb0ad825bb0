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

restating AS (
    FROM (FROM old.main.raw_fixes UNION ALL BY NAME FROM old.main.retained_fixes)
    SEMI JOIN settled USING (delivery_id)
)

SELECT delivery_id, line
FROM old.history.retained_fixes AS copy
SEMI JOIN restating
    ON restating.delivery_id = copy.replaced_by
    AND restating.subject = copy.subject
    AND restating.time = copy.time
    AND (restating.lat, restating.lon, restating.trip, restating.occupied, restating.accuracy_m, restating.speed_mps,
        restating.hdop, restating.satellites, restating.problem)
        IS NOT DISTINCT FROM (copy.lat, copy.lon, copy.trip, copy.occupied, copy.accuracy_m, copy.speed_mps,
        copy.hdop, copy.satellites, copy.problem)
WHERE retired_run IS NULL AND added_run <= $oldest;
