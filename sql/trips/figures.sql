-- A name and a count in each row: the trips, in all and by status, and the gaps.
SELECT 'trips', count(*) FROM trips
UNION ALL SELECT 'long_distance', count(*) FROM trips WHERE is_long_distance
UNION ALL SELECT 'gaps', count(*) FROM gaps
UNION ALL SELECT status, count(*) FROM trips GROUP BY status
ORDER BY ALL
