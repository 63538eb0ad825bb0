-- Which flows are released, and which of them with their medians.
-- The warehouse does not say which trips make up a flow, but the flow itself counts their distinct subjects.

-- For each mode, the most trips that too few subjects have made. A flow of voyages has no mode.
CREATE TEMP TABLE busiest_travellers AS
WITH by_subject AS (
    SELECT main_mode AS mode, count(*) AS trips FROM trips GROUP BY subject, main_mode
    UNION ALL
    SELECT NULL AS mode, count(*) AS trips FROM voyages GROUP BY subject
)
SELECT mode, most_from_too_few(trips) AS trips
FROM by_subject
GROUP BY mode;

-- A median needs enough subjects on each side of it. That is certain if too few cannot have made half of the trips.
CREATE TEMP TABLE shown_flows AS
SELECT
    flows.*,
    -- Each of the other subjects made at least one.
    least(flows.trips - (subjects - (getvariable('min_subjects') - 1)), busiest.trips) AS most_trips_from_too_few,
    most_trips_from_too_few < flows.trips / 2 AS shows_medians
FROM flows
LEFT JOIN busiest_travellers AS busiest ON busiest.mode IS NOT DISTINCT FROM flows.mode
-- The flows of a mode that covers for rare ones could be subtracted from their joint share.
ANTI JOIN covering_modes AS covering
    ON covering.mode = flows.mode AND median_distance_m BETWEEN shortest_m AND longest_m
WHERE are_enough(subjects);

-- An end of a flow: the pseudonym of a released poi, nothing for a hidden poi, or the name of a zone.
CREATE TEMP MACRO end_of_flow(place) AS CASE
    WHEN place IN (SELECT poi_id FROM shown_visitors) THEN pseudonym(place)
    WHEN place NOT IN (SELECT poi_id FROM pois) THEN place
END;
