-- The accepted deliveries that still have records in `raw_fixes`, with where they lie.
-- Only an overwritten version can have lost them all, so no other is looked for there.
WITH overwritten AS (
    SELECT delivery_id FROM files QUALIFY revision < max(revision) OVER (PARTITION BY file)
),

wholly_replaced AS (
    FROM overwritten ANTI JOIN raw_fixes USING (delivery_id)
)

SELECT file, arrived_run, records, admissions.*
FROM admissions
JOIN files USING (delivery_id)
ANTI JOIN wholly_replaced USING (delivery_id)
WHERE status = 'accepted' AND lat IS NOT NULL
ORDER BY file, revision;
