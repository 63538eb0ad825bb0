-- The rides of one $kind, of one $subject or $driver if either is given. $which narrows them by their verdict.
SELECT
    trip_id, anomalies.subject, anomalies.started_at, driver, detour_score, driven_m, excess_m, excess_fare, pattern, verdict,
    origin_lat AS lat,
    origin_lon AS lon,
    $subject::VARCHAR AS "within"
FROM anomalies JOIN trips USING (trip_id)
WHERE (reason = $kind OR ($kind = 'detour' AND verdict = 'detour' AND reason <> 'multi_stop'))
    AND coalesce(anomalies.subject = $subject, true)
    AND ($driver::VARCHAR IS NULL OR driver = $driver)
    AND $which IN ('all', coalesce(verdict, 'open'))
