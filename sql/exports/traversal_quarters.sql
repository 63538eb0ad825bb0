-- The quarters of an hour that have a learned traversal in each time zone, with a position in that zone.
-- Reads the frame `edge_zones`.
SELECT zone, quarter_s, arg_min(lat, edge_id) AS lat, arg_min(lon, edge_id) AS lon
FROM learned_traversals JOIN edge_zones USING (edge_id)
GROUP BY zone, quarter_s;
