-- The share of the judged trips that are flagged, which is the paper's measure, and the share that distance alone would
-- flag. The second needs every trip's `shortest_m`, which only the $published method finds.
SELECT
    count(detour_score) AS judged,
    count(*) FILTER (is_detour) / nullif(count(detour_score), 0) AS flagged_share,
    CASE WHEN $published THEN
        count(*) FILTER (driven_m > $gamma * shortest_m) / nullif(count(detour_score), 0)
    END AS flagged_by_distance_share
FROM anomalies;
