-- The calls by type of ship. The times are those of the complete calls that reached a berth.
SELECT
    ship_type,
    count(DISTINCT subject) AS ships,
    count(*) AS calls,
    count(*) FILTER (status = 'complete' AND berth_s > 0) AS timed_calls,
    mean(wait_s) FILTER (status = 'complete' AND berth_s > 0) AS mean_wait_s,
    median(berth_s) FILTER (status = 'complete' AND berth_s > 0) AS median_berth_s
FROM calls
GROUP BY ship_type
ORDER BY count(*) DESC, ship_type
LIMIT $most
