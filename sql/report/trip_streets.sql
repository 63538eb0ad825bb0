-- The named edges that touch the frame `windows`.
WITH window_shapes AS (SELECT ST_GeomFromWKB(outline) AS outline FROM windows)
SELECT name, geometry
FROM edges
SEMI JOIN window_shapes ON ST_GeomFromWKB(geometry) && outline
WHERE name IS NOT NULL
ORDER BY edge_id
