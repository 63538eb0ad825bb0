-- The trips by the reason for their result: first the reasons of cases, then those of other judged trips, then the rest.
-- `share` is each count over the largest, for the length of its bar.
SELECT
    reason,
    count(*) AS trips,
    count(detour_score) AS judged,
    count(*) FILTER (is_detour) AS cases,
    count(*) / max(count(*)) OVER () AS share
FROM anomalies
GROUP BY reason
ORDER BY cases DESC, judged DESC, trips DESC, reason
