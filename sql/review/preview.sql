-- For this connection alone, put the tables `fresh_<name>` in the place of the published ones.
-- A stop that was published keeps its name, and any purpose that did not come from the analyst.
CREATE TEMP TABLE stops AS
SELECT
    fresh_stops.*,
    published.name,
    coalesce(purposes.purpose, if(purpose_source = 'analyst', diary_purpose, published.purpose)) AS purpose
FROM fresh_stops
LEFT JOIN purposes USING (stop_id)
LEFT JOIN (FROM warehouse.main.stops WHERE subject = $subject) AS published USING (stop_id);

CREATE TEMP VIEW trips AS FROM fresh_trips;
CREATE TEMP VIEW overruled_stops AS FROM fresh_overruled_stops;
CREATE TEMP VIEW legs AS FROM fresh_legs;
CREATE TEMP VIEW gaps AS FROM fresh_gaps;

CREATE TEMP TABLE days AS
SELECT * REPLACE (if($is_excluded, 'excluded', inferred_status) AS status)
FROM warehouse.main.days
WHERE subject = $subject AND day = $day
