-- Each mode's share of everyday travel on valid days, with the interval of its share of trips.
SELECT
    mode,
    coalesce(max(share) FILTER (basis = 'trips'), 0) AS trips,
    coalesce(max(share) FILTER (basis = 'legs'), 0) AS legs,
    coalesce(max(share) FILTER (basis = 'distance'), 0) AS distance,
    max(low) FILTER (basis = 'trips') AS low,
    max(high) FILTER (basis = 'trips') AS high,
    true AS is_weighted
FROM mode_shares
WHERE scope = 'everyday'
GROUP BY mode
HAVING max(share) > 0
ORDER BY trips DESC, mode
