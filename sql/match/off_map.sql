-- How many trips were to be matched $since a time, and how many of them have over $share of their fixes off the map.
SELECT count(*) AS trips, count(*) FILTER (off_map_share > $share) AS off_map
FROM (
    SELECT avg((status = 'off_map')::INTEGER) AS off_map_share FROM matched_fixes WHERE time >= $since GROUP BY trip_id
);
