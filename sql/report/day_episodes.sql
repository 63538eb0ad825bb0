-- What each wanted day is made of, and what the diary says of it. A trip with no legs stands for them.
WITH episodes AS (
    SELECT subject, started_at, finished_at, 'stop' AS kind, if(is_transfer, 'transfer', 'stop') AS look,
           lat, lon, radius_m, observed_s, purpose
    FROM stops
    UNION ALL BY NAME
    SELECT subject, started_at, finished_at, 'leg' AS kind, distance_m, trip_id,
           if(mode = 'other' AND confidence = 1, 'travel', mode) AS look,  -- a mode that a setting fixes, as for ships
           nullif(inferred_mode, mode) AS overruled, if(overruled IS NULL, nullif(confidence, 1), NULL) AS confidence
    FROM legs
    UNION ALL BY NAME
    SELECT subject, started_at, finished_at, 'leg' AS kind, 'travel' AS look, distance_m, trip_id
    FROM trips WHERE main_mode IS NULL
    UNION ALL BY NAME
    SELECT subject, started_at, finished_at, 'gap' AS kind, 'untracked' AS look FROM gaps
    UNION ALL BY NAME
    SELECT subject, started_at, finished_at, 'diary' AS kind, if(kind = 'stay', 'stay', coalesce(mode, 'other')) AS look, purpose
    FROM diary
)
SELECT place, epoch(episodes.started_at) AS start_s, epoch(episodes.finished_at) AS end_s,
       episodes.* EXCLUDE (subject, started_at, finished_at)
FROM episodes JOIN wanted USING (subject)
WHERE start_s < until_s AND end_s > since_s
QUALIFY row_number() OVER (PARTITION BY place ORDER BY start_s, end_s, kind) <= $most
ORDER BY place, start_s, end_s
