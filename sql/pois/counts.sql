-- The counts of each poi that has `visits`, or `sightings`, which show only that a subject was there.
WITH presences AS (
    SELECT poi_id, subject FROM visits UNION ALL SELECT poi_id, subject FROM sightings
),

visit_counts AS (
    SELECT
        poi_id,
        count(*) AS visits,
        count(*) FILTER (kind = 'pick_up') AS pick_ups,
        count(*) FILTER (kind = 'drop_off') AS drop_offs,
        median(duration_s) FILTER (kind = 'stop' AND status = 'complete') AS typical_stay_s
    FROM visits
    GROUP BY poi_id
)

FROM (SELECT poi_id, count(DISTINCT subject) AS subjects FROM presences GROUP BY poi_id)
LEFT JOIN visit_counts USING (poi_id);
