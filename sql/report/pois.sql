-- The pois with the most evidence.
SELECT *, coalesce(name, CASE kind WHEN 'port' THEN 'Port ' WHEN 'anchorage' THEN 'Anchorage ' WHEN 'depot' THEN 'Depot ' ELSE 'Place ' END || rank) AS label
FROM pois
ORDER BY rank
LIMIT $most
