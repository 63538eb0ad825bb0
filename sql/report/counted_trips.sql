-- Makes the view `counted_trips`. It leaves out occupied runs that are not fares, and the trips of excluded days.
CREATE OR REPLACE TEMP VIEW counted_trips AS
WITH excluded_days AS (
    FROM days WHERE status = 'excluded'
)
FROM trips
ANTI JOIN excluded_days
    ON excluded_days.subject = trips.subject
    AND trips.started_at >= excluded_days.started_at
    AND trips.started_at < excluded_days.finished_at
WHERE trips.status NOT IN ('too_short', 'meter_stuck', 'cut')
