-- Makes the view `counted_trips`: the trips of a survey's trip file. With no trip file, as for a fleet or a survey
-- with no valid day, it has all trips but the occupied runs that are not fares, and those of excluded days.
CREATE OR REPLACE TEMP VIEW counted_trips AS
WITH excluded_days AS (
    FROM days WHERE status = 'excluded'
),
-- The public view would join on each trip's modes, which is slow.
trips AS NOT MATERIALIZED (
    FROM history.trips WHERE retired_run IS NULL
)
FROM trips SEMI JOIN survey_trips USING (trip_id)
UNION ALL
FROM trips
ANTI JOIN excluded_days
    ON excluded_days.subject = trips.subject
    AND trips.started_at >= excluded_days.started_at
    AND trips.started_at < excluded_days.finished_at
WHERE trips.status NOT IN ('too_short', 'meter_stuck', 'cut') AND NOT EXISTS (FROM survey_trips)
