-- The newest $most traversals, which bound the memory and time of a refit, each with its trip's confidence.
SELECT edge_id, entered_at, left_at, partial, confidence
FROM traversals
JOIN (SELECT trip_id, min(confidence) AS confidence FROM routes GROUP BY ALL) USING (trip_id)
WHERE $all OR entered_at >= (SELECT min(entered_at) FROM (FROM traversals SELECT entered_at ORDER BY entered_at DESC LIMIT $most));
