-- Divide the windows into runs of subjects that hold about $size records each.
-- Python gets each subject as a number within its batch, which converts far quicker than text.
CREATE TEMP TABLE batches AS
SELECT
    *,
    (row_number() OVER (PARTITION BY number ORDER BY subject) - 1)::INTEGER AS subject_number
FROM (
    SELECT
        windows.*,
        coalesce(subjects.finished_at, '-infinity') AS stored_until,
        (sum(records) OVER (ORDER BY subject, since, until ROWS UNBOUNDED PRECEDING) - records) // $size AS number
    FROM windows
    LEFT JOIN subjects USING (subject)
);

-- The outer bound lets DuckDB pass over old nights unread.
CREATE TEMP VIEW recent_records AS
FROM raw_fixes WHERE time >= (SELECT min(read_since) FROM windows);

SELECT number, list(subject ORDER BY subject_number) AS subjects FROM batches GROUP BY number ORDER BY number;
