-- The size of the whole project.
SELECT
    count(DISTINCT subject) AS subjects,
    coalesce(sum(fixes), 0)::BIGINT AS fixes,
    (SELECT count(*) FROM stops) AS stops,
    (SELECT count(*) FROM pois) AS pois,
    (SELECT count(*) FROM calls) AS calls,
    (SELECT median(duration_s) FROM calls WHERE status = 'complete') AS median_call_s,
    (SELECT count(*) FROM voyages WHERE status = 'complete') AS voyages,
    (SELECT count(home_lat) FROM anchors) AS homes,
    (SELECT count(work_lat) FROM anchors) AS workplaces
FROM coverage
