-- Each vehicle's rate of detours, with Wilson's interval at $z standard errors. The correction for continuity,
-- half a trip either way, keeps one detour in one trip from topping the list.
WITH counted AS (
    SELECT
        subject,
        count(*) AS trips,
        count(detour_score) AS judged,
        count(*) FILTER (is_detour) AS detours,
        round(coalesce(sum(excess_m) FILTER (is_detour), 0), 1) AS excess_m,
        greatest(detours - 0.5, 0) AS fewest,
        least(detours + 0.5, judged) AS most
    FROM anomalies
    GROUP BY subject
    HAVING judged > 0
)
SELECT
    *,
    detours / judged AS rate,
    $z * $z AS z2,
    round((fewest + z2 / 2 - $z * sqrt(fewest * (1 - fewest / judged) + z2 / 4)) / (judged + z2), 6) AS rate_low,
    round((most + z2 / 2 + $z * sqrt(most * (1 - most / judged) + z2 / 4)) / (judged + z2), 6) AS rate_high
FROM counted;
