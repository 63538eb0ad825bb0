-- Days worth a look: of the newest data, of different subjects, with everyday travel, and with a diary where there is one.
WITH newest AS (
    FROM history.coverage
    WHERE retired_run IS NULL AND health = 'ok'
    ORDER BY added_run DESC, observed_s DESC, subject, day
    LIMIT 2000
),
travelled AS (
    SELECT subject, day, least(count(*), 4) - 3 * max(is_long_distance::INTEGER) AS trips
    FROM newest JOIN trips USING (subject)
    WHERE trips.started_at <= newest.finished_at AND trips.finished_at >= newest.started_at
    GROUP BY subject, day
),
reported AS (
    SELECT subject, day, least(count(*), 5) AS entries
    FROM newest JOIN diary USING (subject)
    WHERE diary.started_at BETWEEN newest.started_at AND newest.finished_at
    GROUP BY subject, day
),
scored AS (
    SELECT newest.*, coalesce(trips, 0) + coalesce(entries, 0) AS interest
    FROM newest LEFT JOIN travelled USING (subject, day) LEFT JOIN reported USING (subject, day)
)
SELECT * EXCLUDE (added_run, retired_run, interest)
FROM scored
ORDER BY
    added_run DESC,
    row_number() OVER (PARTITION BY subject, added_run ORDER BY interest DESC, observed_s DESC, day),
    interest DESC, observed_s DESC, subject
LIMIT $most
