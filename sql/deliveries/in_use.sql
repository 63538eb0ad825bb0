-- The deliveries whose records belong in the raw tables. A refused one is among them, so that `rejects` accounts for
-- its records, unless its file was mended or removed after the refusal.
CREATE TEMP TABLE in_use AS
SELECT delivery_id, file, revision, role, status = 'accepted' AS is_accepted
FROM admissions
JOIN files USING (delivery_id)
WHERE status = 'accepted' OR (status = 'refused' AND (is_present OR was_accepted));

-- The files some of whose records this run restores. restorable.sql fills it, and replacers.sql reads it.
CREATE TEMP TABLE restored_files (file VARCHAR);
