-- Each subject that has or had rows among the places' tables, with the number of its stops and trips.
SELECT subject, sum(size)::BIGINT AS size
FROM (
    SELECT subject, 1 AS size FROM stops
    UNION ALL SELECT subject, 1 FROM trips
    UNION ALL SELECT subject, 0 FROM visits
    UNION ALL SELECT subject, 0 FROM placed_trips
    UNION ALL SELECT subject, 0 FROM anchors
)
GROUP BY subject
ORDER BY subject;
