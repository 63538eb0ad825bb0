-- The refused deliveries that need attention: their file is still there, or they hold records that once counted.
CREATE TEMP TABLE fresh_quarantine AS
WITH refused AS (
    SELECT delivery_id, file, records, reason, is_present
    FROM admissions
    JOIN files USING (delivery_id)
    WHERE status = 'refused'
),

with_records AS (
    SELECT delivery_id FROM raw_fixes SEMI JOIN refused USING (delivery_id)
    UNION
    SELECT delivery_id FROM raw_diary SEMI JOIN refused USING (delivery_id)
)

FROM refused WHERE is_present OR delivery_id IN (FROM with_records);
