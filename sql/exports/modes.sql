-- Which modes are released. `mode_shares`, `trips`, `legs` and `flows` all follow this one choice.

-- Each use of a mode: as the main mode of a trip, or as the mode of a leg.
CREATE TEMP TABLE mode_uses AS
SELECT subject, trip_id, scope, is_counted, 'trips' AS unit, main_mode AS mode, distance_m
FROM shown_trips
WHERE main_mode IS NOT NULL
UNION ALL
SELECT legs.subject, trip_id, scope, is_counted, 'legs' AS unit, mode, legs.distance_m
FROM legs JOIN shown_trips USING (trip_id);

CREATE TEMP VIEW counted_uses AS
FROM mode_uses WHERE is_counted;

-- The modes of each scope that too few people use, for trips or for legs.
CREATE TEMP TABLE rare_modes AS
SELECT DISTINCT scope, mode
FROM counted_uses
GROUP BY scope, unit, mode
HAVING NOT are_enough(count(DISTINCT subject));

-- Shares sum to 1, so the rare modes' joint share can be worked out. Where too few people stand behind that too,
-- the least used of the other main modes is hidden with them.
CREATE TEMP TABLE covering_modes AS
WITH exposed_scopes AS (
    SELECT scope
    FROM counted_uses SEMI JOIN rare_modes USING (scope, mode)
    GROUP BY scope, unit
    HAVING NOT are_enough(count(DISTINCT subject))
)
SELECT scope, mode, min(distance_m) AS shortest_m, max(distance_m) AS longest_m
FROM counted_uses
ANTI JOIN rare_modes USING (scope, mode)
WHERE unit = 'trips' AND scope IN (FROM exposed_scopes)
GROUP BY scope, mode
QUALIFY row_number() OVER (PARTITION BY scope ORDER BY count(*), mode) = 1;

-- The modes that the counted trips of each scope show.
CREATE TEMP TABLE shown_shares AS
SELECT DISTINCT scope, mode
FROM counted_uses
ANTI JOIN rare_modes USING (scope, mode)
ANTI JOIN covering_modes USING (scope, mode);

-- The modes that other trips show: those of enough subjects' legs, not counting the legs whose mode is hidden above.
CREATE TEMP TABLE common_modes AS
SELECT mode
FROM mode_uses
WHERE unit = 'legs' AND (NOT is_counted OR (scope, mode) IN (SELECT (scope, mode) FROM shown_shares))
GROUP BY mode
HAVING are_enough(count(DISTINCT subject));

-- The modes that each trip, and each of its legs, may show.
CREATE TEMP TABLE allowed_modes AS
SELECT trip_id, mode FROM shown_trips JOIN shown_shares USING (scope) WHERE is_counted
UNION ALL
SELECT trip_id, mode FROM shown_trips CROSS JOIN common_modes WHERE NOT is_counted;

CREATE TEMP MACRO mode_is_shown(of_trip, its_mode) AS
    EXISTS (FROM allowed_modes WHERE allowed_modes.trip_id = of_trip AND allowed_modes.mode = its_mode);
