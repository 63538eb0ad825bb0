-- The diary records that a replacer restates. A diary is replaced as written, unless its new version has moved on to
-- later days. Then the rows before its first one stay.
-- Each row is `delivery_id, line, replaced_by`, where `replaced_by` is the earliest version that replaces the record.
CREATE TEMP TABLE replaced_diary AS
WITH periods AS (
    SELECT delivery_id, min(started_at) AS first_start, max(started_at) AS last_start
    FROM kept_diary
    WHERE problem IS NULL
    GROUP BY delivery_id
),

shifts AS (
    SELECT
        predecessors.*,
        newer.first_start,
        newer.first_start > older.last_start AS begins_after,
        epoch(newer.first_start - older.first_start) / 3600 AS first_shift_h,
        epoch(newer.last_start - older.last_start) / 3600 AS last_shift_h
    FROM predecessors
    JOIN periods AS newer ON newer.delivery_id = replacer_id
    LEFT JOIN periods AS older ON older.delivery_id = predecessors.delivery_id
),

-- The same shift of both ends, by up to 14 hours, is a mended time or time zone.
pairs AS (
    SELECT
        *,
        first_shift_h = last_shift_h AND first_shift_h <= 14 AS is_mended_clock,
        NOT is_mended_clock AND (begins_after OR (first_shift_h > 14 AND last_shift_h > 0)) AS has_moved_on
    FROM shifts
)

SELECT delivery_id, line, arg_min(replacer_id, replacer_revision) AS replaced_by
FROM raw_diary
JOIN pairs USING (delivery_id)
WHERE problem IS NOT NULL OR NOT has_moved_on OR started_at >= first_start
GROUP BY delivery_id, line;
