-- What each row of the trip file may show. Trips are numbered anew, since a missing number would tell of a hidden trip.

-- A released time on the local clock. It is made from the rounded instant, so that it tells no more than that does.
CREATE TEMP MACRO coarse_local_time(instant, local_time) AS strftime(
    local_time::TIMESTAMP - (date_trunc('second', instant) - coarse_time(instant)), '%Y-%m-%d %H:%M:%S'
);

CREATE TEMP TABLE trip_figures AS
SELECT
    trip_id,
    row_number() OVER (PARTITION BY subject, day ORDER BY started_at) AS trip_number,
    day_figures.weight,
    -- A local time tells the time zone, as a day's midnight does. A long trip may end in a zone that no midnight shows.
    shows_start AND shows_finish AND long_trips.subject IS NULL AS shows_local_times
FROM survey_trips
SEMI JOIN shown_trips USING (trip_id)
JOIN day_figures USING (subject, day)
LEFT JOIN (SELECT DISTINCT subject, day FROM survey_trips WHERE scope = 'long_distance') AS long_trips USING (subject, day);
