-- What the rates need of the trips. One row stands for a number of `trips` that count alike, and has their sums.
SELECT
    anomalies.subject,
    driver,
    if(detour_score IS NOT NULL, 1.0, NULL)::DOUBLE AS detour_score,
    is_detour,
    if(reason = 'multi_stop', reason, 'other') AS reason,
    verdict,
    count(*) AS trips,
    fsum(excess_m) AS excess_m,
    fsum(excess_fare) AS excess_fare
FROM anomalies
LEFT JOIN verdicts USING (trip_id)
GROUP BY ALL
ORDER BY ALL;
