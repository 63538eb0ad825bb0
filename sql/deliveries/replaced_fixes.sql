-- The GPS records that a replacer restates.

-- The hours in which each replacer has records. Only earlier records of those hours can be restated.
CREATE TEMP TABLE replacer_hours AS
SELECT DISTINCT replacer_id, unnest([epoch_us(time) - $silence_s * 1000000, epoch_us(time) + $silence_s * 1000000]) // 3600000000 AS hour
FROM (
    SELECT DISTINCT replacer_id, make_timestamp(epoch_us(time) // 60000000 * 60000000) AS time
    FROM kept_fixes
    JOIN replacers ON replacer_id = delivery_id
    WHERE time IS NOT NULL
);

CREATE TEMP TABLE older AS
SELECT delivery_id, line, replacer_id, hour, subject, time, lat, lon, problem IS NULL AS is_valid
FROM (
    SELECT *, epoch_us(time) // 3600000000 AS hour
    FROM raw_fixes
    WHERE subject IS NOT NULL AND time >= (SELECT make_timestamptz(min(hour) * 3600000000) FROM replacer_hours)
)
JOIN (FROM predecessors JOIN replacer_hours USING (replacer_id)) USING (delivery_id, hour);

CREATE TEMP TABLE newer AS
SELECT replacer_id, subject, time, lat, lon, problem IS NULL AS is_valid
FROM kept_fixes
JOIN (SELECT DISTINCT replacer_id, hour + unnest([-1, 0, 1]) AS hour FROM (SELECT DISTINCT replacer_id, hour FROM older))
    ON replacer_id = delivery_id AND hour = epoch_us(time) // 3600000000
WHERE subject IS NOT NULL;

CREATE TEMP TABLE replaced_fixes AS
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
