-- The fixes in the `stays`, and within $slack_us of them, to the quarter of an hour.
-- Joining on the number of the quarter is far quicker than on a range of time.
CREATE OR REPLACE TEMP MACRO quarter_of(time_us) AS time_us // (15 * 60 * 1000000);

WITH bounds AS (
    SELECT
        subject,
        quarter_of(epoch_us(started_at) - $slack_us) AS first_quarter,
        quarter_of(epoch_us(finished_at) + $slack_us) AS last_quarter
    FROM stays
),

quarters AS (
    SELECT subject, unnest(range(first_quarter, last_quarter + 1)) AS quarter FROM bounds
)

SELECT subject, time, lat, lon
FROM fixes
SEMI JOIN quarters ON fixes.subject = quarters.subject AND quarter_of(epoch_us(time)) = quarter
WHERE is_frozen IS NOT TRUE AND time >= (SELECT make_timestamptz(min(first_quarter) * 15 * 60 * 1000000) FROM bounds)
ORDER BY subject, time
