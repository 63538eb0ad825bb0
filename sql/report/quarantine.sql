-- The first files in quarantine, and how many there are.
SELECT file, records, reason, count(*) OVER () AS files FROM quarantine ORDER BY file LIMIT $most
