-- Windows, as in touched.sql, that hold the whole history of every subject there is or was.
CREATE TEMP TABLE windows AS
SELECT
    subject,
    TIMESTAMPTZ '-infinity' AS since,
    TIMESTAMPTZ 'infinity' AS until,
    DATE '-infinity' AS first_day,
    DATE 'infinity' AS last_day,
    since AS read_since,
    until AS read_until,
    sum(records) AS records
FROM (
    SELECT subject, count(*) AS records FROM raw_fixes GROUP BY subject
    UNION ALL
    SELECT subject, 0 FROM subjects
    UNION ALL
    SELECT DISTINCT subject, 0 FROM rejects
)
WHERE subject IS NOT NULL
GROUP BY subject;
