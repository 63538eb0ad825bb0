-- The named roads along which each wanted trip went some way, in order.
SELECT trip_id, list(name ORDER BY first)[1:($most)]
FROM (
    SELECT trip_id, name, min(sequence) AS first
    FROM traversals JOIN wanted USING (subject, trip_id) JOIN edges USING (edge_id)
    WHERE name IS NOT NULL AND entered_at >= started_at
    GROUP BY trip_id, name
    HAVING sum(traversals.length_m) >= 100
)
GROUP BY trip_id
