-- The trips with each reason.
SELECT 'trips_' || reason, count(*) FROM anomalies GROUP BY ALL ORDER BY ALL;
