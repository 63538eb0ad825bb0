-- The pieces of land that touch the frame `windows`.
SELECT geometry
FROM coast
SEMI JOIN windows ON ST_GeomFromWKB(geometry) && ST_GeomFromWKB(outline)
ORDER BY geometry
