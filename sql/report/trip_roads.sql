-- The names of the first $most roads of each trip in the frame `wanted`, as a list in the order driven.
WITH
-- The named roads that a trip followed for 100 m or more. Less than that is only a crossing or a corner.
followed_roads AS (
    SELECT trip_id, name, min(sequence) AS first_traversal
    FROM traversals
    JOIN wanted USING (subject, trip_id)
    JOIN edges USING (edge_id)
    WHERE name IS NOT NULL AND entered_at >= started_at
    GROUP BY trip_id, name
    HAVING sum(traversals.length_m) >= 100
)
SELECT trip_id, list(name ORDER BY first_traversal)[1:($most)] AS roads
FROM followed_roads
GROUP BY trip_id
