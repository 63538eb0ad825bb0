-- What became of all the records, and of all the subjects.
SELECT 'fixes' AS name, coalesce(sum(fixes), 0)::BIGINT AS value FROM subjects
UNION ALL
SELECT 'diary_rows', count(*) FROM diary
UNION ALL
SELECT 'rejects', count(*) FROM rejects
UNION ALL
SELECT 'rejects_' || reason, count(*) FROM rejects WHERE reason IS NOT NULL GROUP BY reason
UNION ALL
SELECT 'subjects', count(*) FROM subjects
UNION ALL
SELECT 'subjects_' || health, count(*) FROM subjects GROUP BY health
ORDER BY name;
