-- The fixes of the trips in the frame `wanted`. Two trips may share a fix.
SELECT subject, time, lat, lon, is_frozen
FROM fixes
SEMI JOIN wanted ON wanted.subject = fixes.subject AND time BETWEEN started_at AND finished_at
ORDER BY subject, time
