-- For each diary that this run has added to, or brought fixes for: the shift of its clock, in hours, under which
-- its travel agrees best with the track's. It is 0 unless another shift agrees well, and twice as well as none.
-- Time is counted in slots of five minutes, and agreement is the Dice coefficient of the two sets of slots.
-- A day has 288 slots, and two slots of the same phase are a whole number of half hours apart.
WITH reported AS (
    SELECT subject, started_at, finished_at FROM diary WHERE kind = 'leg'
    UNION ALL
    SELECT subject, finished_at, lead(started_at) OVER (PARTITION BY subject ORDER BY started_at, finished_at)
    FROM diary
    WHERE kind = 'stay'
),

news AS (
    SELECT subject, min(started_at) - INTERVAL 1 DAY AS since, max(finished_at) + INTERVAL 1 DAY AS until
    FROM (FROM new_diary UNION ALL BY NAME FROM new_coverage)
    GROUP BY subject
),

travel AS (
    SELECT DISTINCT subject, unnest(range(epoch_ms(started_at) // 300000, epoch_ms(finished_at) // 300000 + 1)) AS slot
    FROM reported
    JOIN news USING (subject)
    WHERE started_at BETWEEN since AND until AND epoch_ms(finished_at) - epoch_ms(started_at) <= 4 * 3600000
),

days AS (
    SELECT DISTINCT subject, slot // 288 + unnest([-1, 0, 1]) AS utc_day FROM travel
),

movement AS (
    FROM (
        SELECT subject, epoch_ms(time) // 300000 AS slot
        FROM fixes
        WHERE subject IN (SELECT subject FROM days)
            AND time >= (SELECT epoch_ms(min(utc_day) * 86400000)::TIMESTAMPTZ FROM days)
        GROUP BY ALL
        HAVING max(lat) - min(lat) + (max(lon) - min(lon)) * cos(radians(min(lat))) > 0.002  -- about 200 m
    ) AS slots
    SEMI JOIN days ON days.subject = slots.subject AND utc_day = slot // 288
),

sizes AS (
    SELECT subject, count(*) AS slots FROM (FROM travel UNION ALL FROM movement) GROUP BY subject
),

agreement AS (
    SELECT subject, (travel.slot - movement.slot) / 12 AS hours, 2 * count(*) / any_value(slots) AS dice
    FROM (SELECT *, slot // 288 + unnest([-1, 0, 1]) AS utc_day, slot % 6 AS phase FROM travel) AS travel
    JOIN (SELECT *, slot // 288 AS utc_day, slot % 6 AS phase FROM movement) AS movement USING (subject, utc_day, phase)
    JOIN sizes USING (subject)
    WHERE abs(travel.slot - movement.slot) <= 14 * 12
    GROUP BY ALL
)

SELECT
    if(
        max(dice) >= greatest(0.3, 2 * coalesce(max(dice) FILTER (hours = 0), 0)),
        first(hours ORDER BY dice DESC, abs(hours), hours),
        0
    ) AS hours
FROM agreement
GROUP BY subject;
