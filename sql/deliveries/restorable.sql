-- The records of the table $retained whose delivery is in use, and which no accepted delivery replaces.
-- A version that has since been read under other settings still replaces what it replaced when both were read alike.
CREATE OR REPLACE TEMP TABLE restorable AS
WITH reread AS (
    SELECT files.delivery_id, settings_used
    FROM files
    SEMI JOIN (FROM in_use WHERE is_accepted) USING (file, revision)
    WHERE NOT is_chosen
)

SELECT retained.*
FROM query_table($retained) AS retained
JOIN (SELECT delivery_id, settings_used FROM files SEMI JOIN in_use USING (delivery_id)) AS own USING (delivery_id)
ANTI JOIN (FROM in_use WHERE is_accepted) AS accepted ON accepted.delivery_id = replaced_by
ANTI JOIN reread ON reread.delivery_id = replaced_by AND reread.settings_used = own.settings_used;

-- Their keys, by which they are retired from that table.
CREATE OR REPLACE TEMP VIEW restorable_lines AS
SELECT delivery_id, line FROM restorable;

-- Their files, in which another later version may replace them.
INSERT INTO restored_files SELECT file FROM in_use SEMI JOIN restorable USING (delivery_id);
