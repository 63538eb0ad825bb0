-- What has been delivered and not withdrawn.
SELECT
    count(DISTINCT file) AS files,
    count(problem) AS unreadable_files,
    coalesce(sum(records) FILTER (role = 'gps'), 0) AS gps_records_delivered,
    coalesce(sum(records) FILTER (role = 'diary'), 0) AS diary_records_delivered
FROM files
WHERE is_chosen AND NOT is_withdrawn;
