-- At most $most named places that touch the frame `windows`. Stations come first, and then the most detailed outlines.
SELECT name, geometry
FROM features
SEMI JOIN windows ON ST_GeomFromWKB(geometry) && ST_GeomFromWKB(outline)
ORDER BY purpose IS NOT DISTINCT FROM 'transport' DESC, octet_length(geometry) DESC, name, geometry
LIMIT $most
