-- `touched_days` holds the days whose slots may have changed, or $all of them. `fresh_slots` has their slots.
-- Reads the view `changed_fixes`.
CREATE TEMP TABLE touched_days AS
WITH diarists AS (SELECT DISTINCT subject FROM diary),
known AS (SELECT DISTINCT subject FROM diarist_slots)

SELECT subject, day FROM changed_fixes WHERE NOT $all AND subject IN (FROM diarists)
UNION SELECT subject, day FROM coverage WHERE subject IN (FROM diarists) AND ($all OR subject NOT IN (FROM known))
UNION SELECT subject, day FROM diarist_slots WHERE $all OR subject NOT IN (FROM diarists);

CREATE TEMP TABLE fresh_slots AS
WITH wanted_fixes AS (
    SELECT *, epoch_us(time) // 60000000 AS minute
    FROM fixes
    SEMI JOIN (FROM touched_days SEMI JOIN diary USING (subject)) USING (subject, day)
    WHERE day >= (SELECT min(day) FROM touched_days)
),

slots AS (
    SELECT
        subject,
        day,
        minute // 5 AS slot,
        bit_or(if(is_frozen, 0, 1 << (minute % 5))) AS minutes,
        max(lat) - min(lat) AS lat_spread,
        max(lon) - min(lon) AS lon_spread,
        min(lat) AS least_lat
    FROM wanted_fixes
    GROUP BY subject, day, slot
)

SELECT
    subject,
    day,
    to_timestamp(slot * 300) AS time,
    minutes,
    lat_spread + lon_spread * cos(radians(least_lat)) > 0.002 AS has_moved
FROM slots
ORDER BY subject, slot;
