-- At most $most railways and tram lines that touch the frame `windows`, the most detailed first.
SELECT name, geometry
FROM transit_lines
SEMI JOIN windows ON ST_GeomFromWKB(geometry) && ST_GeomFromWKB(outline)
WHERE mode IN ('tram', 'metro', 'train', 'rail')
ORDER BY octet_length(geometry) DESC, name, geometry
LIMIT $most
