-- The edges and periods whose costs were learned from enough subjects. Reads the frames `edge_zones` and `quarters`.
-- Learning leaves some traversals out, such as those of parked vehicles, and `samples` says only how many it kept.
-- So the samples must be more than too few subjects could have given.
CREATE TEMP TABLE shown_costs AS
WITH by_subject AS (
    SELECT
        edge_id,
        mode,
        if(EXISTS (FROM road_costs WHERE period = 'all'), 'all', quarters.period) AS cost_period,
        count(*) AS traversals
    FROM learned_traversals
    JOIN edge_zones USING (edge_id)
    JOIN quarters USING (zone, quarter_s)
    GROUP BY edge_id, mode, cost_period, subject
),
by_period AS (
    SELECT
        edge_id,
        mode AS own_mode,
        cost_period AS period,
        sum(traversals) AS traversals,
        most_from_too_few(traversals) AS most_from_too_few
    FROM by_subject
    GROUP BY edge_id, mode, cost_period
)
-- An edge's total counts only its released periods, or the hidden ones could be found by subtraction.
SELECT edge_id, mode, period, sum(samples) OVER (PARTITION BY edge_id, mode) AS edge_samples
FROM road_costs JOIN by_period USING (edge_id, period)
WHERE mode IS NOT DISTINCT FROM own_mode  -- the runs of 0.1.0 have no mode
    AND least(samples, traversals) > most_from_too_few;
