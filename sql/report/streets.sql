-- At most $most streets that touch the frame `windows`.
WITH
-- One direction of each street. In a line's WKB, bytes 10 to 25 are its first point and the last 16 are its last.
streets AS (
    SELECT edge_id, speed_mps, geometry, ST_GeomFromWKB(geometry) AS line
    FROM edges
    WHERE geometry[10:25] <= geometry[-16:]
),
window_shapes AS (
    SELECT perimeter, ST_GeomFromWKB(outline) AS outline FROM windows
)
-- Where there are too many, fast roads and those in small windows are kept. So a slow road stays only in a close view.
SELECT any_value(speed_mps) AS speed_mps, any_value(geometry) AS geometry
FROM streets JOIN window_shapes ON line && outline
GROUP BY edge_id
ORDER BY max(speed_mps * speed_mps / perimeter) DESC, edge_id
LIMIT $most
