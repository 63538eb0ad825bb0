-- For each diary: the shift of its clock, in hours, under which its travel agrees best with the track's. It is 0 unless
-- another shift agrees well, and twice as well as none.
-- Time is counted in slots of five minutes, and agreement is the Dice coefficient of the two sets of slots.
-- A day has 288 slots, and two slots of the same phase are a whole number of half hours apart.
WITH reported_travel AS (
    SELECT subject, started_at, finished_at FROM diary WHERE kind = 'leg'
    UNION ALL
    SELECT subject, finished_at, lead(started_at) OVER (PARTITION BY subject ORDER BY started_at, finished_at)
    FROM diary
    WHERE kind = 'stay'
),

reported_slots AS (
    SELECT DISTINCT subject, unnest(range(epoch_ms(started_at) // 300000, epoch_ms(finished_at) // 300000 + 1)) AS slot
    FROM reported_travel
    WHERE epoch_ms(finished_at) - epoch_ms(started_at) <= 4 * 3600000
),

reported_days AS (
    SELECT DISTINCT subject, slot // 288 + unnest([-1, 0, 1]) AS utc_day FROM reported_slots
),

-- The slots in which the track moves about 200 m or more, on the days of reported travel and those beside them.
tracked_slots AS (
    FROM (
        SELECT subject, epoch_ms(time) // 300000 AS slot
        FROM fixes
        WHERE subject IN (SELECT subject FROM reported_days)
            AND time >= (SELECT epoch_ms(min(utc_day) * 86400000)::TIMESTAMPTZ FROM reported_days)
        GROUP BY ALL
        HAVING max(lat) - min(lat) + (max(lon) - min(lon)) * cos(radians(min(lat))) > 0.002
    ) AS slots
    SEMI JOIN reported_days ON reported_days.subject = slots.subject AND utc_day = slot // 288
),

sizes AS (
    SELECT subject, count(*) AS slots FROM (FROM reported_slots UNION ALL FROM tracked_slots) GROUP BY subject
),

agreement AS (
    SELECT subject, (reported.slot - tracked.slot) / 12 AS hours, 2 * count(*) / any_value(slots) AS dice
    FROM (SELECT *, slot // 288 + unnest([-1, 0, 1]) AS utc_day, slot % 6 AS phase FROM reported_slots) AS reported
    JOIN (SELECT *, slot // 288 AS utc_day, slot % 6 AS phase FROM tracked_slots) AS tracked
        USING (subject, utc_day, phase)
    JOIN sizes USING (subject)
    WHERE abs(reported.slot - tracked.slot) <= 14 * 12
    GROUP BY ALL
),

best AS (
    SELECT
        subject,
        first(hours ORDER BY dice DESC, abs(hours), hours) AS best_hours,
        max(dice) AS best_dice,
        coalesce(max(dice) FILTER (hours = 0), 0) AS unshifted_dice
    FROM agreement
    GROUP BY subject
)

SELECT subject, if(best_dice >= greatest(0.3, 2 * unshifted_dice), best_hours, 0) AS hours FROM best ORDER BY subject;
