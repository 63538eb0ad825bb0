-- The GPS records that a replacer restates, as `delivery_id, line, replaced_by`. Where several replacers restate a
-- record, `replaced_by` is the earliest of them.

-- Hours are numbered from 1970. Joining on them is far quicker than on a range of time.
CREATE TEMP MACRO hour_us() AS 3600000000;
CREATE TEMP MACRO minute_us() AS 60000000;

-- The hours in which each replacer has records, give or take a silence. Only records of those hours can be restated.
CREATE TEMP TABLE replacer_hours AS
WITH minutes AS (
    SELECT DISTINCT replacer_id, epoch_us(time) // minute_us() * minute_us() AS start_us
    FROM kept_fixes
    JOIN replacers ON replacer_id = delivery_id
    WHERE time IS NOT NULL
)
SELECT DISTINCT replacer_id, (start_us + unnest([-$silence_s, $silence_s]) * 1000000) // hour_us() AS hour
FROM minutes;

-- The records in those hours of each replacer's predecessors.
CREATE TEMP TABLE older AS
WITH recent_records AS (
    SELECT *, epoch_us(time) // hour_us() AS hour
    FROM raw_fixes
    WHERE subject IS NOT NULL AND time >= (SELECT make_timestamptz(min(hour) * hour_us()) FROM replacer_hours)
),

predecessor_hours AS (
    FROM predecessors JOIN replacer_hours USING (replacer_id)
)

SELECT delivery_id, line, replacer_id, hour, subject, time, lat, lon, problem IS NULL AS is_valid
FROM recent_records
JOIN predecessor_hours USING (delivery_id, hour);

-- The replacers' own records, in and beside the hours that hold an older one.
CREATE TEMP TABLE newer AS
WITH older_hours AS (
    SELECT DISTINCT replacer_id, hour FROM older
),

nearby_hours AS (
    SELECT DISTINCT replacer_id, hour + unnest([-1, 0, 1]) AS hour FROM older_hours
)

SELECT replacer_id, subject, time, lat, lon, problem IS NULL AS is_valid
FROM kept_fixes
JOIN nearby_hours ON replacer_id = delivery_id AND hour = epoch_us(time) // hour_us()
WHERE subject IS NOT NULL;

INSERT INTO replaced_fixes
-- Each time at which the replacer has a record of a subject. A stretch is a run of such times with no silence in it.
WITH times AS (
    SELECT
        replacer_id,
        subject,
        time,
        bool_or(is_valid) AS is_valid,
        coalesce(epoch(lead(time) OVER in_order - time) <= $silence_s, false) AS goes_on
    FROM newer
    GROUP BY replacer_id, subject, time
    WINDOW in_order AS (PARTITION BY replacer_id, subject ORDER BY time)
),

-- A stretch ends at each time that does not go on. So the number of such ends from a time onwards names its stretch.
stretches AS (
    SELECT *, count_if(NOT goes_on) OVER (PARTITION BY replacer_id, subject ORDER BY time DESC) AS stretch
    FROM times
),

-- The older records in each stretch. The replacer has either repeated the time of each, or left it out.
in_stretches AS (
    SELECT
        older.*,
        older.time = stretches.time AS is_repeated,
        stretches.is_valid AS is_newer_valid,
        avg(is_repeated::INTEGER) OVER (PARTITION BY delivery_id, older.replacer_id, older.subject, stretch) AS repeated_share
    FROM older
    ASOF JOIN stretches
        ON older.replacer_id = stretches.replacer_id AND older.subject = stretches.subject AND older.time >= stretches.time
    WHERE older.time = stretches.time OR goes_on
),

-- An invalid record replaces no valid one. Records that were left out go only from a stretch that is mostly repeated.
restated AS (
    SELECT delivery_id, line, replacer_id
    FROM in_stretches
    WHERE if(is_repeated, is_newer_valid OR NOT is_valid, repeated_share > 0.5)
),

-- Older records that come again under another id, unless the older delivery had them under that id too.
copies AS (
    SELECT older.*, newer.subject AS new_subject
    FROM older
    JOIN newer USING (replacer_id, time, lat, lon)
    ANTI JOIN older AS twin
        ON twin.delivery_id = older.delivery_id AND twin.subject = newer.subject AND twin.time = older.time
        AND twin.lat = older.lat AND twin.lon = older.lon
    WHERE newer.subject != older.subject AND older.is_valid
),

-- A track has changed its id if it moves, and most of it is copied. Two receivers can agree on a fix by chance.
renamed_tracks AS (
    SELECT delivery_id, replacer_id, subject, new_subject
    FROM copies
    JOIN (SELECT delivery_id, replacer_id, subject, count(*) AS records FROM older WHERE is_valid GROUP BY ALL)
        USING (delivery_id, replacer_id, subject)
    GROUP BY delivery_id, replacer_id, subject, new_subject, records
    HAVING count(*) > records / 2 AND count(DISTINCT (lat, lon)) > 1
),

renamed AS (
    SELECT delivery_id, line, replacer_id
    FROM copies
    SEMI JOIN renamed_tracks USING (delivery_id, replacer_id, subject, new_subject)
),

-- Records with no subject or no true time lie on no track, so any later version replaces them.
unplaced AS (
    SELECT delivery_id, line, replacer_id
    FROM raw_fixes
    JOIN predecessors USING (delivery_id)
    WHERE problem IS NOT NULL AND (subject IS NULL OR time IS NULL OR problem IN ('bad_time', 'stray_date'))
)

SELECT delivery_id, line, arg_min(replacer_id, replacer_revision) AS replaced_by
FROM (FROM restated UNION ALL FROM renamed UNION ALL FROM unplaced)
JOIN predecessors USING (delivery_id, replacer_id)
GROUP BY delivery_id, line;

DROP TABLE older;
DROP TABLE newer;
