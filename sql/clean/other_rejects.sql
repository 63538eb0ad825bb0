-- The rejects that lie on no track: diary records, and GPS records with no subject or no time.
CREATE TEMP VIEW fresh_other_rejects AS
SELECT delivery_id, file, line, 'diary' AS role, subject, started_at AS time, reason
FROM diary_rejects
UNION ALL
SELECT
    delivery_id, file, line, 'gps', subject, time,
    if(delivery_id IN (SELECT delivery_id FROM quarantine), 'quarantined', problem)
FROM raw_fixes
WHERE problem IS NOT NULL AND (subject IS NULL OR time IS NULL);

CREATE TEMP VIEW stale_other_rejects AS
SELECT delivery_id, line FROM rejects WHERE role = 'diary' OR subject IS NULL OR time IS NULL;
