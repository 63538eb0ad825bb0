-- The stops as they would be without the analyst, so that corrections do not flatter the method.
-- What a correction has left of an overruled stop is passed over, since that stop is here whole.
SELECT subject, started_at, finished_at, lat, lon FROM overruled_stops
UNION ALL
SELECT subject, started_at, finished_at, lat, lon
FROM stops
WHERE NOT is_added AND NOT EXISTS (
    FROM overruled_stops AS whole
    WHERE whole.subject = stops.subject AND whole.started_at <= stops.started_at AND whole.finished_at >= stops.finished_at
)
