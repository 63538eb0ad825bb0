-- What the rates need of each trip.
SELECT anomalies.subject, driver, detour_score, is_detour, reason, excess_m, excess_fare, verdict
FROM anomalies
LEFT JOIN verdicts USING (trip_id)
ORDER BY anomalies.subject, started_at;
