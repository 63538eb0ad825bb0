-- The paper's measure is the share of trips flagged. `shortest_m` is known for every trip only under its method.
SELECT
    count(detour_score) AS judged,
    count(*) FILTER (is_detour) / nullif(count(detour_score), 0) AS flagged_share,
    CASE WHEN $published THEN
        count(*) FILTER (driven_m > $gamma * shortest_m) / nullif(count(detour_score), 0)
    END AS flagged_by_distance_share
FROM anomalies;
