-- The ports with the most calls. `feature` is a port's place among the pois of the map, which are in order of rank.
SELECT
    rank - 1 AS feature,
    coalesce(name, 'Port ' || rank) AS label,
    count(*) AS calls,
    mean(wait_s) FILTER (status = 'complete' AND berth_s > 0) AS mean_wait_s,
    median(berth_s) FILTER (status = 'complete' AND berth_s > 0) AS median_berth_s
FROM calls JOIN pois USING (poi_id)
GROUP BY rank, name
ORDER BY count(*) DESC, rank
LIMIT $most
