-- The streets that touch some windows. Where there are too many, a slow road stays only in a close view.
SELECT any_value(speed_mps) AS speed_mps, any_value(geometry) AS geometry
FROM (
    SELECT edge_id, speed_mps, geometry, ST_GeomFromWKB(geometry) AS line
    FROM edges
    WHERE geometry[10:25] <= geometry[-16:]  -- one direction of each street, by its first and last point
)
JOIN (SELECT size, ST_GeomFromWKB(outline) AS outline FROM windows) ON line && outline
GROUP BY edge_id
ORDER BY max(speed_mps * speed_mps / size) DESC, edge_id
LIMIT $most
