-- The first $most stops, legs, gaps and diary entries of each day in the frame `wanted`.
-- `kind` says which of these a row is, and `look` how it is drawn and named.
WITH
own_trips AS (
    FROM trips WHERE subject IN (SELECT subject FROM wanted)
),
own_legs AS (
    FROM legs WHERE subject IN (SELECT subject FROM wanted)
),
stop_episodes AS (
    SELECT
        subject, started_at, finished_at, lat, lon, radius_m, observed_s, purpose, name, status,
        'stop' AS kind,
        CASE WHEN is_added THEN 'added_stop' WHEN is_transfer THEN 'transfer' ELSE 'stop' END AS look
    FROM stops
    UNION ALL BY NAME
    SELECT subject, started_at, finished_at, lat, lon, 'stop' AS kind, 'removed_stop' AS look
    FROM overruled_stops
),
-- A confidence of 1 means that a setting fixes the mode. A fixed `other`, as for ships, is shown as plain travel.
leg_episodes AS (
    SELECT
        subject, started_at, finished_at, distance_m, trip_id, submode, line,
        'leg' AS kind,
        if(mode = 'other' AND confidence = 1, 'travel', mode) AS look,
        if(inferred_mode <> mode, inferred_mode, NULL) AS corrected_from,
        if(inferred_mode = mode AND confidence <> 1, confidence, NULL) AS confidence,
        trip_id IN (SELECT trip_id FROM own_trips WHERE is_added) AS is_added
    FROM own_legs
),
-- A trip that has no legs is shown as one leg.
trip_episodes AS (
    SELECT subject, started_at, finished_at, distance_m, trip_id, 'leg' AS kind, 'travel' AS look
    FROM own_trips ANTI JOIN own_legs USING (trip_id)
),
gap_episodes AS (
    SELECT subject, started_at, finished_at, 'gap' AS kind, 'untracked' AS look
    FROM gaps
),
diary_episodes AS (
    SELECT
        subject, started_at, finished_at, purpose,
        'diary' AS kind,
        if(diary.kind = 'stay', 'stay', coalesce(mode, 'other')) AS look
    FROM diary
),
episodes AS (
    FROM stop_episodes
    UNION ALL BY NAME FROM leg_episodes
    UNION ALL BY NAME FROM trip_episodes
    UNION ALL BY NAME FROM gap_episodes
    UNION ALL BY NAME FROM diary_episodes
)
SELECT
    day_number,
    epoch(episodes.started_at) AS start_s,
    epoch(episodes.finished_at) AS end_s,
    episodes.* EXCLUDE (subject, started_at, finished_at)
FROM episodes JOIN wanted USING (subject)
WHERE start_s < until_s AND end_s > since_s
QUALIFY row_number() OVER (PARTITION BY day_number ORDER BY start_s, end_s, kind) <= $most
ORDER BY day_number, start_s, end_s
