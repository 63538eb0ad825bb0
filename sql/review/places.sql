-- The pois of a $kind, or `all` of them. A port has its calls, and the median wait of those that were seen whole.
WITH port_calls AS (
    SELECT poi_id, count(*) AS calls, median(wait_s) FILTER (status = 'complete' AND berth_s > 0) AS wait_s
    FROM calls
    GROUP BY poi_id
)
SELECT pois.* EXCLUDE (geometry), coalesce(name, 'Place ' || rank) AS label, calls, wait_s
FROM pois LEFT JOIN port_calls USING (poi_id)
WHERE $kind IN ('all', coalesce(kind, 'port'))
