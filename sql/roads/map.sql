-- The road map's row, if the project has a map.
FROM road_map;
