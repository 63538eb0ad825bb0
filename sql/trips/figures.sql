SELECT 'trips', count(*) FROM trips
UNION ALL SELECT 'long_distance', count(*) FROM trips WHERE is_long_distance
UNION ALL SELECT 'gaps', count(*) FROM gaps
UNION ALL SELECT status, count(*) FROM trips GROUP BY status
ORDER BY ALL
