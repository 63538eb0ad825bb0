-- Divide the windows into batches of subjects that hold about $size records each. Each window gains:
--   stored_until    the time of the subject's last stored fix;
--   number          its batch;
--   subject_number  its subject's place in the batch, which Python fetches far quicker than text.
CREATE TEMP TABLE batches AS
WITH counted AS (
    SELECT
        windows.*,
        coalesce(subjects.finished_at, '-infinity') AS stored_until,
        sum(records) OVER (ORDER BY subject, since, until ROWS UNBOUNDED PRECEDING) - records AS records_before
    FROM windows
    LEFT JOIN subjects USING (subject)
),

numbered AS (
    SELECT * EXCLUDE (records_before), records_before // $size AS number FROM counted
)

SELECT *, (row_number() OVER (PARTITION BY number ORDER BY subject) - 1)::INTEGER AS subject_number
FROM numbered;

-- The records that some window may need. The bound lets DuckDB pass over old nights unread.
CREATE TEMP VIEW recent_records AS
FROM raw_fixes WHERE time >= (SELECT min(read_since) FROM windows);

-- Each batch with its subjects.
SELECT number, list(subject ORDER BY subject_number) AS subjects FROM batches GROUP BY number ORDER BY number;
