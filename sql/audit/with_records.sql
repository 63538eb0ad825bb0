-- Those of the `suspects` that have records in a raw table.
WITH counting AS (
    SELECT delivery_id FROM raw_fixes SEMI JOIN suspects USING (delivery_id)
    UNION
    SELECT delivery_id FROM raw_diary SEMI JOIN suspects USING (delivery_id)
)

SELECT delivery_id, file, revision FROM files SEMI JOIN counting USING (delivery_id) ORDER BY file, revision;
