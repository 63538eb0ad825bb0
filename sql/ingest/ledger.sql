-- The deliveries of the `wanted_files`, unless they are settled or have been handed out before.
CREATE OR REPLACE TEMP TABLE wanted_deliveries AS
FROM files
SEMI JOIN wanted_files USING (file)
ANTI JOIN settled_files USING (file)
ANTI JOIN in_ledger USING (delivery_id);

INSERT INTO in_ledger SELECT delivery_id FROM wanted_deliveries;

-- The order does not depend on how the table was written.
FROM wanted_deliveries ORDER BY file, revision, delivery_id;
