-- How many fixes the speed thresholds would be chosen from, without reading them.
SELECT coalesce(sum(fixes), 0)::BIGINT AS fixes FROM coverage WHERE health = 'ok';
