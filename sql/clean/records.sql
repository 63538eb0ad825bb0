-- The batch's records. The outer bounds let DuckDB pass over other subjects and old nights unread.
SELECT
    batch.place,
    raw_fixes.time,
    COLUMNS(lambda name: name IN ('lat', 'lon', 'delivery_id', 'line') OR list_contains($given, name)),
    if(delivery_id IN (SELECT delivery_id FROM quarantine), 'quarantined', problem) AS problem
FROM raw_fixes
JOIN batch USING (subject)
WHERE raw_fixes.time BETWEEN batch.read_since AND batch.read_until
    AND raw_fixes.subject BETWEEN $first AND $last
    AND raw_fixes.time BETWEEN (SELECT min(read_since) FROM batch) AND (SELECT max(read_until) FROM batch);
