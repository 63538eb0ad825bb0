-- The records of the table $retained whose delivery is in use, and which no accepted delivery replaces.
CREATE OR REPLACE TEMP TABLE restorable AS
FROM query_table($retained)
WHERE delivery_id IN (SELECT delivery_id FROM in_use)
    AND (replaced_by IS NULL OR replaced_by NOT IN (SELECT delivery_id FROM in_use WHERE is_accepted));

-- Their keys, by which they are retired from that table.
CREATE OR REPLACE TEMP VIEW restorable_lines AS
SELECT delivery_id, line FROM restorable;

-- Their files, in which another later version may replace them.
INSERT INTO restored_files SELECT file FROM in_use SEMI JOIN restorable USING (delivery_id);
