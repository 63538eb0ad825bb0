-- What the counts of cases need of each trip that began in the `windows`.
SELECT
    anomalies.subject, anomalies.started_at, origin_lat, origin_lon,
    detour_score, is_detour, reason, excess_m, excess_fare, verdict
FROM anomalies
JOIN windows ON windows.subject = anomalies.subject AND anomalies.started_at BETWEEN since AND until
JOIN trips USING (trip_id)
LEFT JOIN verdicts USING (trip_id);
