-- Everyone who has a fix, and those who have only a diary.
FROM subjects
UNION ALL BY NAME
SELECT subject, max(finished_at) AS finished_at, 'no_fixes' AS health
FROM diary ANTI JOIN subjects USING (subject)
GROUP BY subject
