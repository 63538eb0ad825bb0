-- The diary records that a replacer restates. A diary is replaced as written, unless its new version has moved on to
-- later days. Then the rows before its first one stay. A shift of up to 14 hours may be a mended time zone.
-- Each row is `delivery_id, line, replaced_by`, where `replaced_by` is the earliest version that replaces the record.
CREATE TEMP TABLE replaced_diary AS
WITH periods AS (
    SELECT delivery_id, min(started_at) AS first_start, max(started_at) AS last_start
    FROM kept_diary
    WHERE problem IS NULL
    GROUP BY delivery_id
),

pairs AS (
    SELECT
        predecessors.*,
        newer.first_start,
        newer.first_start > older.first_start + INTERVAL 14 HOURS
            AND newer.last_start > older.last_start + INTERVAL 14 HOURS AS has_moved_on
    FROM predecessors
    JOIN periods AS newer ON newer.delivery_id = replacer_id
    LEFT JOIN periods AS older ON older.delivery_id = predecessors.delivery_id
)

SELECT delivery_id, line, arg_min(replacer_id, replacer_revision) AS replaced_by
FROM raw_diary
JOIN pairs USING (delivery_id)
WHERE problem IS NOT NULL OR NOT has_moved_on OR started_at >= first_start
GROUP BY delivery_id, line;
