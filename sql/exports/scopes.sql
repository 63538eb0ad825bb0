-- Which trips are released, and which of them stand behind the survey's rates.

-- Each trip with its scope, and with the status of the survey's day on which it began. A trip `is_counted` if it has
-- a weight in the trip file. Any other trip has the scope that it would have there.
CREATE TEMP TABLE scoped_trips AS
WITH flights AS (
    SELECT DISTINCT trip_id, true AS is_flight FROM legs WHERE mode = 'air'
)
SELECT
    trips.subject,
    trip_id,
    trips.started_at,
    trips.finished_at,
    trips.distance_m,
    trips.main_mode,
    days.status AS day_status,
    coalesce(survey_trips.scope, if(is_long_distance OR is_flight, 'long_distance', 'everyday')) AS scope,
    coalesce(survey_trips.weight > 0, false) AS is_counted
FROM trips
LEFT JOIN survey_trips USING (trip_id)
LEFT JOIN flights USING (trip_id)
ASOF LEFT JOIN days ON days.subject = trips.subject AND days.started_at <= trips.started_at;

-- A run in the warehouse's first format has totals but no trip file. It counted these trips.
UPDATE scoped_trips SET is_counted = true
FROM days
WHERE NOT EXISTS (FROM survey_trips)
    AND days.subject = scoped_trips.subject
    AND scoped_trips.started_at >= days.started_at AND scoped_trips.started_at < days.finished_at
    AND days.weight > 0
    AND distance_m >= (
        SELECT arg_max(json_extract(settings, '$.survey.min_trip_m'), run_id)::DOUBLE FROM runs WHERE status = 'published'
    );

-- The scopes in which enough people have a counted trip with legs. Such a trip adds to every measure of `trip_rates`.
CREATE TEMP TABLE shown_scopes AS
SELECT scope
FROM scoped_trips
WHERE is_counted AND main_mode IS NOT NULL
GROUP BY scope
HAVING are_enough(count(DISTINCT subject));

-- Where a survey hides its long-distance rates, it hides those trips too.
SET VARIABLE hides_long_distance = (
    SELECT EXISTS (FROM days) AND 'long_distance' NOT IN (FROM shown_scopes)
);
CREATE TEMP VIEW hidden_trips AS
FROM scoped_trips WHERE scope = 'long_distance' AND getvariable('hides_long_distance');
CREATE TEMP VIEW shown_trips AS
FROM scoped_trips ANTI JOIN hidden_trips USING (trip_id);
