-- What the places account for.
SELECT
    (SELECT count(*) FROM visits) AS visits,
    (SELECT count(DISTINCT stop_id) FROM visits) / nullif((SELECT count(*) FROM stops), 0) AS share_of_stops_at_pois,
    (SELECT count(*) FROM calls) AS calls,
    (SELECT count(*) FROM calls WHERE status = 'complete') AS complete_calls,
    (SELECT count(*) FROM voyages) AS voyages,
    (SELECT count(*) FROM voyages WHERE status = 'complete') AS complete_voyages,
    (SELECT count(home_lat) FROM anchors) AS homes,
    (SELECT count(work_lat) FROM anchors) AS workplaces;
