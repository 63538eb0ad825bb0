-- The trips that the report counts: no occupied run that is not a fare, and none on a day that the analyst excluded.
CREATE OR REPLACE TEMP VIEW counted_trips AS
FROM trips
ANTI JOIN days ON days.status = 'excluded' AND days.subject = trips.subject
    AND trips.started_at >= days.started_at AND trips.started_at < days.finished_at
WHERE trips.status NOT IN ('too_short', 'meter_stuck', 'cut')
