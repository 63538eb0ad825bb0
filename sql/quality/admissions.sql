-- The rows of `admissions`, one for each delivery that is not withdrawn. An `unjudged` delivery takes its refusal from
-- `reasons` and its place on the map from `places`. The others keep what they had.
CREATE TEMP TABLE fresh_admissions AS
WITH judged AS (
    SELECT delivery_id, reason, $rules AS rules, places.* EXCLUDE (delivery_id, is_swapped)
    FROM unjudged
    LEFT JOIN reasons USING (delivery_id)
    LEFT JOIN places USING (delivery_id)
    UNION ALL BY NAME
    SELECT * EXCLUDE (status, was_accepted) FROM admissions ANTI JOIN unjudged USING (delivery_id)
)

SELECT
    judged.*,
    CASE WHEN NOT is_chosen THEN 'unused' WHEN judged.reason IS NOT NULL THEN 'refused' ELSE 'accepted' END AS status,
    -- It follows the verdict while the file is there, and then keeps its last value.
    if(is_present, judged.reason IS NULL, coalesce(admissions.was_accepted, false)) AS was_accepted
FROM judged
JOIN files USING (delivery_id)
LEFT JOIN admissions USING (delivery_id)
WHERE NOT is_withdrawn;
