-- For each diary: the shift of its clock, in hours, under which its travel agrees best with the track's. It is 0 unless
-- another shift agrees well, and twice as well as none.
-- Time is counted in slots of five minutes, and agreement is the Dice coefficient of the two sets of slots.
-- The limits were set by judgement, apart from the 14 hours by which a time zone can differ from UTC.
CREATE OR REPLACE TEMP MACRO slot_ms() AS 300000;
CREATE OR REPLACE TEMP MACRO slots_per_hour() AS 12;
CREATE OR REPLACE TEMP MACRO slots_per_day() AS 288;

-- The diary's legs, and the time between each two of its stays.
WITH reported_travel AS (
    SELECT subject, started_at, finished_at FROM diary WHERE kind = 'leg'
    UNION ALL
    SELECT subject, finished_at, lead(started_at) OVER (PARTITION BY subject ORDER BY started_at, finished_at)
    FROM diary
    WHERE kind = 'stay'
),

-- Its slots. Travel of over four hours is left out, since it is more often a hole in the diary.
reported_slots AS (
    SELECT DISTINCT
        subject,
        unnest(range(epoch_ms(started_at) // slot_ms(), epoch_ms(finished_at) // slot_ms() + 1)) AS slot
    FROM reported_travel
    WHERE epoch_ms(finished_at) - epoch_ms(started_at) <= 4 * slots_per_hour() * slot_ms()
),

-- The days of reported travel, and those beside them.
reported_days AS (
    SELECT DISTINCT subject, slot // slots_per_day() + unnest([-1, 0, 1]) AS utc_day FROM reported_slots
),

-- The slots of those days in which the track moves.
tracked_slots AS (
    FROM (SELECT DISTINCT subject, epoch_ms(time) // slot_ms() AS slot FROM diarist_slots WHERE has_moved) AS slots
    SEMI JOIN reported_days ON reported_days.subject = slots.subject AND utc_day = slot // slots_per_day()
),

-- The size of both sets together, which is the Dice coefficient's denominator.
sizes AS (
    SELECT subject, count(*) AS slots FROM (FROM reported_slots UNION ALL FROM tracked_slots) GROUP BY subject
),

-- Only shifts by whole half hours are tried. So slots are paired if they have the same `phase` in their half hours,
-- and fall on the same day or on neighbouring ones.
reported AS (
    SELECT *, slot // slots_per_day() + unnest([-1, 0, 1]) AS utc_day, slot % (slots_per_hour() // 2) AS phase
    FROM reported_slots
),

tracked AS (
    SELECT *, slot // slots_per_day() AS utc_day, slot % (slots_per_hour() // 2) AS phase
    FROM tracked_slots
),

-- The agreement under each shift. Every pair of slots counts for the shift that lies between them.
agreement AS (
    SELECT subject, (reported.slot - tracked.slot) / slots_per_hour() AS hours, 2 * count(*) / any_value(slots) AS dice
    FROM reported
    JOIN tracked USING (subject, utc_day, phase)
    JOIN sizes USING (subject)
    WHERE abs(reported.slot - tracked.slot) <= 14 * slots_per_hour()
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

SELECT subject, if(best_dice >= 0.3 AND best_dice >= 2 * unshifted_dice, best_hours, 0) AS hours
FROM best
ORDER BY subject;
