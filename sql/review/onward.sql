-- Where the voyages from one poi led, or else the trips. These come from the visits, since flows may be by zone.
WITH
trip_ends AS (
    SELECT poi_id, trips.trip_id, true AS is_origin
    FROM visits JOIN trips ON visits.stop_id = origin_stop_id
    UNION ALL
    SELECT poi_id, trips.trip_id, false FROM visits JOIN trips ON visits.stop_id = destination_stop_id
    UNION ALL
    SELECT poi_id, trip_id, kind = 'pick_up' FROM visits WHERE kind IN ('pick_up', 'drop_off')
),
journeys AS (
    SELECT destination_poi_id AS poi_id, distance_m, started_at, finished_at
    FROM voyages
    WHERE origin_poi_id = $place AND status = 'complete'
    UNION ALL
    SELECT arrival.poi_id, distance_m, started_at, finished_at
    FROM trips
    SEMI JOIN (FROM trip_ends WHERE is_origin AND poi_id = $place) USING (trip_id)
    LEFT JOIN (SELECT trip_id, min(poi_id) AS poi_id FROM trip_ends WHERE NOT is_origin GROUP BY trip_id) AS arrival USING (trip_id)
    WHERE NOT EXISTS (FROM calls)
)
SELECT
    poi_id,
    coalesce(name, 'Place ' || rank, 'Anywhere else') AS label,
    count(*) AS trips,
    median(distance_m) AS distance_m,
    median(epoch(finished_at - started_at)) AS duration_s
FROM journeys LEFT JOIN pois USING (poi_id)
GROUP BY poi_id, label
