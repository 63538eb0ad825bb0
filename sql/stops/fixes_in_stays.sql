-- The fixes in and beside some stays. Joining on the quarter of an hour is far quicker than on a range of time.
WITH quarters AS (
    SELECT subject, unnest(range((epoch_us(started_at) - $slack_us) // 900e6::BIGINT, (epoch_us(finished_at) + $slack_us) // 900e6::BIGINT + 1)) AS quarter
    FROM stays
)
SELECT subject, time, lat, lon
FROM fixes SEMI JOIN quarters ON fixes.subject = quarters.subject AND epoch_us(time) // 900e6::BIGINT = quarter
WHERE is_frozen IS NOT TRUE
ORDER BY subject, time
