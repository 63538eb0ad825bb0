-- The period whose coverage is shown, and how it is cut into at most $most_cells cells of one day or more.
WITH
-- Each day, and whether it came with the last run that brought any.
covered_days AS (
    SELECT day, added_run = max(added_run) OVER () AS is_newest
    FROM history.coverage
    WHERE retired_run IS NULL
),
ends AS (
    SELECT min(day) AS first_day, min(day) FILTER (is_newest) AS first_new_day, max(day) AS last_day
    FROM covered_days
),
-- The period holds all the new days and at least $fewest_days days, but does not begin before the data.
period AS (
    SELECT
        greatest(first_day, least(first_new_day, last_day - ($fewest_days - 1)::INTEGER)) AS since,
        last_day AS until
    FROM ends
)
SELECT
    since,
    until,
    (until - since) // $most_cells + 1 AS days_per_cell,
    (until - since) // days_per_cell + 1 AS cells
FROM period
