-- The days to show: those that came last, and some weeks before them, in cells of one day or more.
WITH period AS (
    SELECT
        greatest(min(day), least(min(day) FILTER (is_newest), max(day) - ($fewest_days - 1)::INTEGER)) AS since,
        max(day) AS until
    FROM (SELECT day, added_run = max(added_run) OVER () AS is_newest FROM history.coverage WHERE retired_run IS NULL)
)
SELECT *, (until - since) // $most_cells + 1 AS days_per_cell, (until - since) // days_per_cell + 1 AS cells FROM period
