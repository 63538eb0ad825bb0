-- Take up one batch. Its subjects travel as their place in it, which converts far quicker than text.
CREATE OR REPLACE TEMP TABLE batch AS
SELECT
    (row_number() OVER (ORDER BY subject) - 1)::INTEGER AS place,
    batches.*,
    coalesce(subjects.finished_at, '-infinity') AS stored_until
FROM batches
LEFT JOIN subjects USING (subject)
WHERE number = $number;

SELECT subject FROM batch ORDER BY place;
