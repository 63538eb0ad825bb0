-- Put each subject's records together, so that a batch reads its own and passes over the rest.
CREATE TEMP TABLE clustered_records AS
SELECT * EXCLUDE (file) FROM recent_records ORDER BY subject, time;

CREATE OR REPLACE TEMP VIEW recent_records AS
FROM clustered_records;
