-- Every diary record. Those of a quarantined delivery get that as their problem.
SELECT * REPLACE (if(delivery_id IN (SELECT delivery_id FROM quarantine), 'quarantined', problem) AS problem)
FROM raw_diary;
