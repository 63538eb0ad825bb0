-- The records of `spanning` (delivery_id, line, subject, started_at, finished_at) that an accepted delivery replaces:
-- those of the file's earlier deliveries that have no subject or time, or begin in its span of time for the subject.
-- The span is that of its full days. A day with next to no records covers only itself, so that one stale
-- timestamp in tonight's file cannot take with it all the nights in between.
CREATE OR REPLACE TEMP TABLE superseded AS
WITH days AS (
    SELECT
        file, revision, subject,
        min(started_at) AS since,
        max(greatest(started_at, finished_at - INTERVAL 1 MICROSECOND)) AS until,
        max(count(*)) OVER (PARTITION BY file, revision, subject) AS fullest,
        count(*) = fullest OR count(*) > greatest(1, 0.05 * fullest) AS is_full
    FROM spanning
    JOIN accepted USING (delivery_id)
    WHERE subject IS NOT NULL AND started_at IS NOT NULL
    GROUP BY file, revision, subject, epoch_us(started_at) // 86400000000
),

spans AS (
    SELECT file, revision, subject, min(since) AS since, max(until) AS until FROM days WHERE is_full GROUP BY ALL
    UNION ALL
    SELECT file, revision, subject, since, until FROM days WHERE NOT is_full
),

earlier AS NOT MATERIALIZED (
    SELECT spanning.*, files.file, files.revision
    FROM spanning
    JOIN files USING (delivery_id)
    SEMI JOIN accepted ON accepted.file = files.file AND accepted.revision > files.revision
)

SELECT delivery_id, line FROM earlier WHERE subject IS NULL OR started_at IS NULL
UNION ALL
SELECT delivery_id, line
FROM earlier
SEMI JOIN spans ON spans.file = earlier.file AND spans.subject = earlier.subject
    AND spans.revision > earlier.revision AND earlier.started_at BETWEEN since AND until
WHERE started_at >= (SELECT min(since) FROM spans);
