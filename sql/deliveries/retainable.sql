-- The records of the table $raw that stop counting: those in the table $replaced, and those of deliveries out of use.
CREATE OR REPLACE TEMP TABLE retainable AS
SELECT raw.*, replaced_by
FROM query_table($raw) AS raw
JOIN query_table($replaced) USING (delivery_id, line)
UNION ALL
SELECT *, NULL
FROM query_table($raw)
SEMI JOIN (FROM admissions ANTI JOIN in_use USING (delivery_id)) USING (delivery_id);

-- Their keys, by which they are retired from that table.
CREATE OR REPLACE TEMP VIEW retainable_lines AS
SELECT delivery_id, line FROM retainable;

-- How many there are.
SELECT count(*) AS records FROM retainable;
