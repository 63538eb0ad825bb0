-- One poi, with the outlines of the anchorages that serve it.
SELECT
    *,
    coalesce(name, 'Place ' || rank) AS label,
    (SELECT coalesce(list(geometry), []) FROM pois WHERE port_id = $place) AS anchorages
FROM pois
WHERE poi_id = $place
