-- All that is known of the trips $trip_ids, in that order.
WITH
wanted AS (
    SELECT unnest($trip_ids) AS trip_id
),
-- Each trip's matched routes, with the confidence of the least sure.
matched AS (
    SELECT trip_id, list(geometry ORDER BY piece) AS routes, min(confidence) AS confidence
    FROM routes SEMI JOIN wanted USING (trip_id)
    GROUP BY trip_id
)
SELECT
    trips.*,
    epoch(trips.started_at) AS start_s,
    epoch(trips.finished_at) AS end_s,
    anomalies.* EXCLUDE (subject, trip_id, started_at, finished_at),
    matched.routes,
    matched.confidence,
    vehicle_rates.judged,
    vehicle_rates.detours,
    driver_rates.judged AS driver_judged,
    driver_rates.detours AS driver_detours
FROM (FROM trips SEMI JOIN wanted USING (trip_id)) AS trips
LEFT JOIN (FROM anomalies SEMI JOIN wanted USING (trip_id)) AS anomalies USING (trip_id)
LEFT JOIN matched USING (trip_id)
LEFT JOIN vehicle_rates ON vehicle_rates.subject = trips.subject
LEFT JOIN driver_rates ON driver_rates.driver = anomalies.driver
ORDER BY list_position($trip_ids, trip_id)
