-- The newest $most traversals, which bound the memory and time of a refit, each with the confidence
-- of its trip in its mode.
-- $all says that there are no more than that, which saves looking for the newest.
WITH newest AS (
    SELECT entered_at FROM traversals ORDER BY entered_at DESC LIMIT $most
),

trip_confidence AS (
    SELECT trip_id, mode, min(confidence) AS confidence FROM routes GROUP BY ALL
)

SELECT mode, edge_id, entered_at, left_at, partial, confidence
FROM traversals
JOIN trip_confidence USING (trip_id, mode)
WHERE $all OR entered_at >= (SELECT min(entered_at) FROM newest);
