-- The newest delivery of each file, and whether it was refused, as unreadable or by the gate.
SELECT delivery_id, file, revision, role, stamp, checksum,
    problem IS NOT NULL AS unreadable,
    unreadable OR delivery_id IN (SELECT delivery_id FROM quarantine) AS refused
FROM files
QUALIFY revision = max(revision) OVER (PARTITION BY file);
