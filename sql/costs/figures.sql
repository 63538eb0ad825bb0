-- How much of the map the costs rest on.
SELECT count(DISTINCT edge_id) AS edges_seen, coalesce(sum(samples), 0)::DOUBLE AS samples FROM road_costs;
