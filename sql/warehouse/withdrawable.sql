-- Each version of each file that has not been withdrawn.
SELECT file, revision, min(arrived_at) AS arrived_at, max(records) AS records
FROM files
WHERE NOT is_withdrawn
GROUP BY file, revision
ORDER BY file, revision;
