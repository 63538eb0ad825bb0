-- The records that a night usually brings: the median of recent runs that brought any, or of recent days if
-- that is less, since a first run may load months. Null while there is no history.
WITH runs AS (
    SELECT sum(records) AS records FROM history.files
    WHERE role = 'gps' AND records > 0 AND added_run < $run
    GROUP BY added_run ORDER BY added_run DESC LIMIT $recent
),

days AS (
    SELECT sum(fixes) AS records FROM coverage GROUP BY day ORDER BY day DESC LIMIT $recent
)

SELECT
    least((SELECT median(records) FROM runs), (SELECT median(records) FROM days)) AS usual,
    (SELECT sum(records)::BIGINT FROM history.files WHERE role = 'gps' AND added_run = $run) AS tonight;
