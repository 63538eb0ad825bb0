-- The traversals of the newest $most trips that were matched in $mode.
-- Numbers stand in for subjects and trips, being quicker to fetch.
WITH newest AS (
    SELECT
        trip_id,
        started_at,
        dense_rank() OVER (ORDER BY subject) AS vehicle,
        row_number() OVER (ORDER BY subject, trip_id) AS trip,
        confidence
    FROM (
        SELECT subject, trip_id, min(started_at) AS started_at, min(confidence) AS confidence
        FROM routes WHERE mode = $mode GROUP BY ALL ORDER BY min(started_at) DESC, trip_id LIMIT $most
    )
)
SELECT vehicle AS subject, trip AS trip_id, piece, edge_id, entered_at, left_at, length_m, partial, confidence
FROM traversals JOIN newest USING (trip_id)
WHERE mode = $mode AND left_at >= (SELECT min(started_at) FROM newest)  -- lets DuckDB pass over older nights
ORDER BY trip, sequence;
