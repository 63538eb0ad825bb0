-- How many batches would have to scan the average record. DuckDB can pass over 122,880 stored rows at a time, if
-- their range of subjects holds none of the batch's.
WITH stored AS (
    SELECT min(subject) AS first, max(subject) AS last
    FROM (SELECT subject, row_number() OVER () AS place FROM recent_records)
    GROUP BY place // 122880
),

wanted AS (
    SELECT min(subject) AS first, max(subject) AS last FROM batches GROUP BY number
)

SELECT count(*) / (SELECT count(*) FROM stored) AS scans
FROM stored JOIN wanted ON stored.first <= wanted.last AND wanted.first <= stored.last;
