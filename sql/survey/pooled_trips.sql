-- What the totals need of the trip file.
SELECT subject, day, trip_id, scope, hour, legs, distance_m, duration_s, co2_g, main_mode
FROM survey_trips
ORDER BY subject, started_at;
