-- Each file that was ever delivered: whether records of a subject were read from it, whether it was unreadable, and
-- whether it was withdrawn.
WITH theirs AS (
    SELECT delivery_id FROM history.raw_fixes WHERE subject = $subject
    UNION
    SELECT delivery_id FROM history.raw_diary WHERE subject = $subject
    UNION
    SELECT delivery_id FROM history.retained_fixes WHERE subject = $subject
    UNION
    SELECT delivery_id FROM history.retained_diary WHERE subject = $subject
),

deliveries AS (
    FROM history.files QUALIFY added_run = max(added_run) OVER (PARTITION BY delivery_id)
)

SELECT
    file,
    bool_or(delivery_id IN (FROM theirs)) AS has_records,
    bool_or(problem IS NOT NULL) AS is_unreadable,
    bool_or(is_withdrawn) AS is_withdrawn
FROM deliveries
GROUP BY file
ORDER BY file;
