-- What follows from `refused`, the arrivals that failed the gate.
-- A delivery that stood in quarantine is dismissed when its file is delivered again.
CREATE TEMP TABLE dismissed AS
SELECT delivery_id
FROM quarantine
LEFT JOIN files AS own USING (delivery_id)
WHERE own.revision IS NULL OR own.revision < (
    SELECT max(revision) FROM history.files WHERE file = quarantine.file AND added_run = $run
);

CREATE TEMP TABLE fresh_quarantine AS
FROM (
    SELECT delivery_id, file, arrivals.records, reason FROM refused JOIN arrivals USING (delivery_id)
    UNION ALL
    FROM quarantine ANTI JOIN arrivals USING (delivery_id)
)
ANTI JOIN dismissed USING (delivery_id);

-- The deliveries that are accepted for the first time, and have earlier ones to supersede.
CREATE TEMP TABLE accepted AS
SELECT delivery_id, file, revision
FROM arrivals
ANTI JOIN refused USING (delivery_id)
WHERE revision > 1 AND delivery_id IN (
    SELECT delivery_id FROM history.files WHERE added_run = $run UNION ALL SELECT delivery_id FROM quarantine
);

SELECT count(*) AS accepted FROM accepted;
