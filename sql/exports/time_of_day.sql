-- The hours of departure that are released.
CREATE TEMP TABLE shown_hours AS
WITH departures AS (
    SELECT scope, hour, subject FROM survey_trips WHERE weight > 0
),
common_hours AS (
    SELECT scope, hour, count(*) AS trips
    FROM departures
    GROUP BY scope, hour
    HAVING are_enough(count(DISTINCT subject))
),
-- The hours sum to the trip rate, so the rare hours' joint rate can be worked out. Where too few people stand behind
-- that too, the least used of the other hours is hidden with them.
exposed_scopes AS (
    SELECT scope
    FROM departures ANTI JOIN common_hours USING (scope, hour)
    GROUP BY scope
    HAVING NOT are_enough(count(DISTINCT subject))
)
SELECT scope, hour
FROM common_hours SEMI JOIN shown_scopes USING (scope)
QUALIFY scope NOT IN (FROM exposed_scopes) OR row_number() OVER (PARTITION BY scope ORDER BY trips, hour) > 1;
