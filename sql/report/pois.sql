-- The pois with the most evidence.
SELECT *, coalesce(name, 'Place ' || rank) AS label FROM pois ORDER BY rank LIMIT $most
