-- The rows of `coverage` that are most worth drawing: new days, of different subjects, with everyday travel and a diary.
WITH
-- Enough of the newest, best observed healthy days to choose from.
candidates AS (
    FROM history.coverage
    WHERE retired_run IS NULL AND health = 'ok'
    ORDER BY added_run DESC, observed_s DESC, subject, day
    LIMIT 2000
),
-- A day gets a point for each of up to four trips. It loses three for a long-distance trip, which shrinks its map.
trip_scores AS (
    SELECT subject, day, least(count(*), 4) - if(bool_or(is_long_distance), 3, 0) AS trip_points
    FROM candidates JOIN trips USING (subject)
    WHERE trips.started_at <= candidates.finished_at AND trips.finished_at >= candidates.started_at
    GROUP BY subject, day
),
-- It gets a point for each of up to five diary entries.
diary_scores AS (
    SELECT subject, day, least(count(*), 5) AS diary_points
    FROM candidates JOIN diary USING (subject)
    WHERE diary.started_at BETWEEN candidates.started_at AND candidates.finished_at
    GROUP BY subject, day
),
-- Each day's points, and its rank among the days that its subject had in the same run.
ranked AS (
    SELECT
        candidates.*,
        coalesce(trip_points, 0) + coalesce(diary_points, 0) AS points,
        row_number() OVER (PARTITION BY subject, added_run ORDER BY points DESC, observed_s DESC, day) AS own_rank
    FROM candidates
    LEFT JOIN trip_scores USING (subject, day)
    LEFT JOIN diary_scores USING (subject, day)
)
-- Every subject's best day comes before anyone's second best.
SELECT * EXCLUDE (added_run, retired_run, points, own_rank)
FROM ranked
ORDER BY added_run DESC, own_rank, points DESC, observed_s DESC, subject
LIMIT $most
