-- The traversals that the road costs can have been learned from: the whole ones that stood when the model was fitted.
-- The model is frozen between fits, so later traversals are not behind its figures.
SET VARIABLE exported_run = (SELECT max(run_id) FROM runs);
SET VARIABLE fitted_run = (
    SELECT coalesce(max(added_run), getvariable('exported_run'))
    FROM history.models
    WHERE name = 'costs' AND added_run <= getvariable('exported_run')
);

-- Clocks differ from UTC by whole quarters of an hour, so each quarter lies in one period of the week.
CREATE TEMP VIEW learned_traversals AS
SELECT subject, mode, edge_id, floor(epoch(entered_at) / 900) * 900 AS quarter_s
FROM history.traversals
WHERE NOT partial
    AND added_run <= getvariable('fitted_run')
    AND (retired_run IS NULL OR retired_run > getvariable('fitted_run'));

-- The edges that have costs, whose positions give their time zones.
SELECT edge_id, geometry FROM edges SEMI JOIN road_costs USING (edge_id);
