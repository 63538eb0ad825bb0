-- The figures of each released poi, counted anew over the visitors that `pois.sql` shows.

CREATE TEMP VIEW shown_visits AS
SELECT * REPLACE (if(kind = 'turnaround', 'stop', kind) AS kind)
FROM visits SEMI JOIN shown_visitors USING (subject, poi_id);

-- The visits of each kind at each poi. A count `is_safe` if enough subjects stand behind it, and also behind what is
-- left of it when the released flows from or to that poi are taken away.
CREATE TEMP TABLE visit_counts AS
WITH by_subject AS (
    SELECT poi_id, kind, count(*) AS visits FROM shown_visits GROUP BY poi_id, kind, subject
),
by_kind AS (
    SELECT poi_id, kind, sum(visits) AS visits, most_from_too_few(visits) AS most_from_too_few
    FROM by_subject
    GROUP BY poi_id, kind
),
in_flows AS (
    SELECT origin AS poi_id, 'pick_up' AS fare_kind, sum(trips) AS trips FROM shown_flows GROUP BY origin
    UNION ALL
    SELECT destination, 'drop_off', sum(trips) FROM shown_flows GROUP BY destination
),
-- A fare runs from a pick-up to a drop-off. Where there are no fares, a trip runs from a stop to a stop.
exposed AS (
    SELECT poi_id, kind
    FROM by_kind JOIN in_flows USING (poi_id)
    WHERE (kind = fare_kind OR NOT EXISTS (FROM by_kind WHERE kind <> 'stop'))
        AND visits - trips BETWEEN 1 AND most_from_too_few
)
SELECT poi_id, kind, visits, visits > most_from_too_few AND (poi_id, kind) NOT IN (SELECT (poi_id, kind) FROM exposed) AS is_safe
FROM by_kind;

-- The median stay at each poi, where enough subjects have stayed no longer and enough have stayed no shorter.
CREATE TEMP TABLE typical_stays AS
WITH stops_or_calls AS (
    SELECT poi_id, subject, duration_s, status
    FROM shown_visits ANTI JOIN (FROM pois WHERE kind = 'port') AS ports USING (poi_id)
    WHERE kind = 'stop'
    UNION ALL
    SELECT poi_id, subject, duration_s, status
    FROM calls SEMI JOIN shown_visitors USING (subject, poi_id)
    WHERE status IS NOT NULL
),
-- Runs of format 1 give no status.
stays AS (
    SELECT poi_id, subject, coarse_duration(duration_s) AS stay_s, median(duration_s) OVER (PARTITION BY poi_id) AS median_s
    FROM stops_or_calls
    WHERE status IS NULL OR status = 'complete'
)
SELECT poi_id, coarse_duration(median_s) AS typical_stay_s
FROM stays
GROUP BY poi_id, median_s
HAVING are_enough(count(DISTINCT subject) FILTER (stay_s <= coarse_duration(median_s)))
    AND are_enough(count(DISTINCT subject) FILTER (stay_s >= coarse_duration(median_s)));

-- A total is shown only with all of its parts. The ranks are given anew, since a gap would tell of a hidden poi.
CREATE TEMP TABLE poi_figures AS
WITH counts AS (
    SELECT
        poi_id,
        if(bool_and(is_safe), sum(visits), NULL) AS visits,
        if(bool_and(is_safe OR kind <> 'pick_up'), sum(if(kind = 'pick_up', visits, 0)), NULL) AS pick_ups,
        if(bool_and(is_safe OR kind <> 'drop_off'), sum(if(kind = 'drop_off', visits, 0)), NULL) AS drop_offs
    FROM visit_counts
    GROUP BY poi_id
),
crowds AS (
    SELECT poi_id, count(*) AS subjects FROM shown_visitors GROUP BY poi_id
)
SELECT
    poi_id,
    crowds.subjects,
    counts.visits,
    counts.pick_ups,
    counts.drop_offs,
    typical_stays.typical_stay_s,
    row_number() OVER (ORDER BY pois.rank) AS rank,
    EXISTS (FROM anchors WHERE home_poi_id = pois.poi_id) AS is_a_home
FROM pois
JOIN crowds USING (poi_id)
JOIN counts USING (poi_id)
LEFT JOIN typical_stays USING (poi_id);
