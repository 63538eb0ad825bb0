-- The reconciliation in order of time.
FROM reconciliation ORDER BY subject, coalesce(gps_started_at, diary_started_at), diary_started_at;
