-- What follows from `refused`, the arrivals that failed the gate. An earlier verdict stands while its delivery does.
CREATE TEMP TABLE fresh_quarantine AS
SELECT delivery_id, file, records, reason FROM refused JOIN arrivals USING (delivery_id)
UNION ALL
FROM quarantine SEMI JOIN files USING (delivery_id) ANTI JOIN arrivals USING (delivery_id);

-- The deliveries that are accepted for the first time, and have earlier ones to supersede.
CREATE TEMP TABLE accepted AS
SELECT delivery_id, file, revision
FROM arrivals
ANTI JOIN refused USING (delivery_id)
WHERE revision > 1 AND delivery_id IN (
    SELECT delivery_id FROM history.files WHERE added_run = $run UNION ALL SELECT delivery_id FROM quarantine
);

SELECT count(*) AS accepted FROM accepted;
