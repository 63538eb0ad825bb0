-- Subjects at even steps from the least observed to the most, each with the cells in which it has days.
WITH shown AS (
    FROM coverage WHERE day BETWEEN $since AND $until
),
ranked AS (
    SELECT subject, count(*) AS days, sum(fixes)::BIGINT AS fixes, sum(observed_s) AS seen_s,
           median(interval_s) AS interval_s, mode(health ORDER BY health) AS health, count(*) OVER () AS among,
           ntile($most) OVER (ORDER BY round(seen_s), subject) AS step
    FROM shown
    GROUP BY subject
),
chosen AS (
    FROM ranked QUALIFY row_number() OVER (PARTITION BY step ORDER BY round(seen_s), subject) = 1
),
cells AS (
    SELECT subject, (day - $since) // $days_per_cell AS cell, min(day) AS day, avg(observed_s) AS observed_s,
           coalesce(max(health) FILTER (health <> 'ok'), 'ok') AS health
    FROM shown SEMI JOIN chosen USING (subject)
    GROUP BY subject, cell
)
SELECT chosen.*, (SELECT list(cells ORDER BY cell) FROM cells WHERE cells.subject = chosen.subject) AS cells
FROM chosen
ORDER BY step
