-- Each quarantined file with what to do about it.
-- The other deliveries are dropped last, so that the count can tell whether a version has another reading.
SELECT
    quarantine.file,
    upper(reason[1]) || reason[2:] || if(ends_with(reason, '.'), '', '.') || CASE
        WHEN NOT is_present
            THEN format(' This is revision {}, which is no longer there; `tripmill withdraw` takes it out.', revision)
        WHEN count(*) OVER (PARTITION BY files.file, revision) > 1 AND problem IS NOT NULL
            THEN ' Its records count as they were read before.'
        ELSE ''
    END AS advice
FROM files
LEFT JOIN quarantine USING (delivery_id)
QUALIFY reason IS NOT NULL;
