-- Cut the window of a subject with over $size records at some midnights (UTC), so that memory does not follow
-- the length of a track. Each part is a window, as in touched.sql, for the times and the dates between two cuts.
-- A local date begins up to 14 hours before its UTC midnight, and ends up to 12 hours after the next. So a part reads
-- that much further.
CREATE OR REPLACE TEMP TABLE windows AS
WITH long AS (FROM windows WHERE records > $size),

-- Each UTC date with the number of its part.
days AS (
    SELECT subject, date, (sum(size) OVER (PARTITION BY subject ORDER BY date) - size) // $size AS part
    FROM (
        SELECT subject, make_timestamp(epoch_us(time))::DATE AS date, count(*) AS size
        FROM raw_fixes
        JOIN long USING (subject)
        WHERE time BETWEEN read_since AND read_until AND time >= (SELECT min(read_since) FROM long) AND problem IS NULL
        GROUP BY ALL
    )
),

-- Each part's first date, and that of the next part.
cuts AS (
    SELECT subject, cut, lead(cut, 1, 'infinity') OVER (PARTITION BY subject ORDER BY cut) AS next_cut
    FROM (
        SELECT subject, DATE '-infinity' AS cut FROM long
        UNION ALL
        SELECT subject, min(date) FROM days WHERE part > 0 GROUP BY subject, part
    )
)

SELECT
    subject,
    greatest(since, cut::TIMESTAMPTZ) AS since,
    least(until, next_cut::TIMESTAMPTZ - INTERVAL 1 MICROSECOND) AS until,
    greatest(first_day, cut) AS first_day,
    least(last_day, next_cut - 1) AS last_day,
    greatest(read_since, cut::TIMESTAMPTZ - INTERVAL 14 HOURS - to_seconds($reach_s)) AS read_since,
    least(read_until, next_cut::TIMESTAMPTZ + INTERVAL 12 HOURS + to_seconds($reach_s)) AS read_until,
    $size AS records  -- a full batch, so that no two parts of a subject share one
FROM long
JOIN cuts USING (subject)
UNION ALL BY NAME
FROM windows WHERE records <= $size;
