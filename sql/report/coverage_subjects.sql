-- At most $most subjects, at even steps from the least observed to the most, each with the cells in which it has days.
WITH
shown_days AS (
    FROM coverage WHERE day BETWEEN $since AND $until
),
-- Each subject's days in sum, and its step in the order of time observed.
by_subject AS (
    SELECT
        subject,
        sum(observed_s) AS total_observed_s,
        median(interval_s) AS interval_s,
        count(*) OVER () AS all_subjects,
        ntile($most) OVER (ORDER BY round(total_observed_s), subject) AS step
    FROM shown_days
    GROUP BY subject
),
-- The least observed subject of each step.
chosen AS (
    FROM by_subject
    QUALIFY row_number() OVER (PARTITION BY step ORDER BY round(total_observed_s), subject) = 1
),
-- Their cells. A cell is healthy only if all of its days are.
cells AS (
    SELECT
        subject,
        (day - $since) // $days_per_cell AS cell,
        min(day) AS day,
        avg(observed_s) AS observed_s,
        coalesce(max(health) FILTER (health <> 'ok'), 'ok') AS health
    FROM shown_days SEMI JOIN chosen USING (subject)
    GROUP BY subject, cell
),
strips AS (
    SELECT subject, list(cells ORDER BY cell) AS cells FROM cells GROUP BY subject
)
SELECT subject, total_observed_s, interval_s, all_subjects, cells
FROM chosen JOIN strips USING (subject)
ORDER BY step
