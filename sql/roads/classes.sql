-- The size of each class of road, without the $paths.
SELECT road_class, count(*) AS edges, sum(length_m) AS length_m, count(*) FILTER (wrong_way) AS wrong_way_edges
FROM edges
WHERE NOT list_contains($paths, road_class)
GROUP BY road_class
ORDER BY road_class;
