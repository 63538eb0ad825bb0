-- Which pois are released, and whose visits to them. `pois`, `calls`, `voyages` and `flows` all follow this one choice.

-- Each subject at each poi that it visited, and whether `stops` or `trips` shows it there.
CREATE TEMP TABLE visitors AS
WITH placed_visits AS (
    SELECT
        visits.subject,
        poi_id,
        CASE visits.kind WHEN 'pick_up' THEN origin_lat WHEN 'drop_off' THEN destination_lat ELSE stops.lat END AS lat,
        CASE visits.kind WHEN 'pick_up' THEN origin_lon WHEN 'drop_off' THEN destination_lon ELSE stops.lon END AS lon
    FROM visits
    LEFT JOIN stops USING (stop_id)
    LEFT JOIN trips USING (trip_id)
)
SELECT subject, poi_id, bool_or(position_is_shown(visit.subject, visit.lat, visit.lon)) AS is_seen
FROM placed_visits AS visit
GROUP BY subject, poi_id;

-- The visitors who count in a poi's figures. The figures less what `stops` and `trips` show would tell of the unseen
-- visitors, so these count only where there are enough of them. Nobody counts at their own hidden home or workplace.
CREATE TEMP TABLE counted_visitors AS
WITH hidden_anchors AS (
    SELECT subject, home_poi_id AS poi_id
    FROM anchors WHERE NOT position_is_shown(anchors.subject, home_lat, home_lon)
    UNION
    SELECT subject, work_poi_id AS poi_id
    FROM anchors WHERE NOT position_is_shown(anchors.subject, work_lat, work_lon)
)
SELECT subject, poi_id
FROM visitors ANTI JOIN hidden_anchors USING (subject, poi_id)
QUALIFY is_seen OR are_enough(count(*) FILTER (NOT is_seen) OVER (PARTITION BY poi_id));

-- Those of them whose poi has enough counted visitors to be released.
CREATE TEMP TABLE shown_visitors AS
FROM counted_visitors
QUALIFY are_enough(count(*) OVER (PARTITION BY poi_id));

CREATE TEMP MACRO visit_is_shown(of_subject, at_poi) AS
    EXISTS (FROM shown_visitors AS shown WHERE shown.subject = of_subject AND shown.poi_id = at_poi);
