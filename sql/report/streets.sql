-- The streets that touch some windows. Each scene takes its turn to add its fastest road that is left.
WITH streets AS (
    SELECT edge_id, speed_mps, geometry, ST_GeomFromWKB(geometry) AS line
    FROM edges
    WHERE geometry[10:25] <= geometry[-16:]  -- one direction of each street, by its first and last point
),
turns AS (
    SELECT edge_id, row_number() OVER (PARTITION BY scene ORDER BY speed_mps DESC, edge_id) AS turn
    FROM streets JOIN (SELECT scene, ST_GeomFromWKB(outline) AS outline FROM windows) ON line && outline
),
chosen AS (
    SELECT edge_id FROM turns GROUP BY edge_id ORDER BY min(turn), edge_id LIMIT $most
)
SELECT speed_mps, geometry FROM edges SEMI JOIN chosen USING (edge_id) ORDER BY edge_id
