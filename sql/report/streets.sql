-- At most $most pieces of street that touch the frame `windows`. Pieces that are drawn as one have the same `street`.
WITH
-- One direction of each piece. In a line's WKB, bytes 10 to 25 are its first point and the last 16 are its last.
pieces AS (
    SELECT edge_id, name, speed_mps, geometry, ST_GeomFromWKB(geometry) AS line
    FROM edges
    WHERE geometry[10:25] <= geometry[-16:]
),
window_shapes AS (
    SELECT perimeter, ST_GeomFromWKB(outline) AS outline FROM windows
),
-- Where there are too many, fast roads and those in small windows are kept. So a slow road stays only in a close view.
kept AS (
    SELECT edge_id, any_value(name) AS name, any_value(speed_mps) >= $main_mps AS is_main, any_value(geometry) AS geometry
    FROM pieces JOIN window_shapes ON line && outline
    GROUP BY edge_id
    ORDER BY max(speed_mps * speed_mps / perimeter) DESC, edge_id
    LIMIT $most
)
SELECT dense_rank() OVER (ORDER BY is_main, name) - 1 AS street, name, is_main, geometry
FROM kept
ORDER BY street, edge_id
