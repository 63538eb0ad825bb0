-- Which flows are released, and which of them with their medians.
-- Only a survey says which trips make up a flow, but every flow counts their distinct subjects.

-- What a survey's trip file says of each flow. Its weighted trips are summed anew from the released weights, since the
-- true sum less the others' weights would be a hidden one.
CREATE TEMP TABLE surveyed_flows AS
SELECT
    origin_zone AS origin,
    destination_zone AS destination,
    day_type,
    period,
    main_mode AS mode,
    bool_or(allowed_modes.mode IS NULL) AS has_hidden_trip_or_mode,
    if(
        count(day_figures.weight) = count(*) AND are_enough(count(DISTINCT subject) FILTER (day_figures.weight > 0)),
        sum(day_figures.weight),
        NULL
    ) AS trips_per_day
FROM survey_trips
JOIN day_figures USING (subject, day)
LEFT JOIN allowed_modes ON allowed_modes.trip_id = survey_trips.trip_id AND allowed_modes.mode = main_mode
GROUP BY origin_zone, destination_zone, day_type, period, main_mode;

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
    flows.* REPLACE (surveyed.trips_per_day AS trips_per_day),
    -- Each of the other subjects made at least one.
    least(flows.trips - (subjects - (getvariable('min_subjects') - 1)), busiest.trips) AS most_trips_from_too_few,
    most_trips_from_too_few < flows.trips / 2 AS shows_medians
FROM flows
LEFT JOIN surveyed_flows AS surveyed
    ON (surveyed.origin, surveyed.destination, surveyed.day_type, surveyed.period, surveyed.mode)
    IS NOT DISTINCT FROM (flows.origin, flows.destination, flows.day_type, flows.period, flows.mode)
LEFT JOIN busiest_travellers AS busiest ON busiest.mode IS NOT DISTINCT FROM flows.mode
-- The flows of a mode that covers for rare ones could be subtracted from their joint share.
ANTI JOIN covering_modes AS covering
    ON covering.mode = flows.mode AND median_distance_m BETWEEN shortest_m AND longest_m
WHERE are_enough(subjects) AND has_hidden_trip_or_mode IS NOT TRUE;

-- An end of a flow: the pseudonym of a released poi, nothing for a hidden poi, or the name of a zone.
CREATE TEMP MACRO end_of_flow(place) AS CASE
    WHEN place IN (SELECT poi_id FROM shown_visitors) THEN pseudonym(place)
    WHEN place NOT IN (SELECT poi_id FROM pois) THEN place
END;
