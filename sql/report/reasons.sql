-- The trips by finding, the judged first. `share` is of the largest count.
SELECT reason, count(*) AS trips, count(detour_score) AS judged, count(*) FILTER (is_detour) AS cases,
       count(*) / max(count(*)) OVER () AS share
FROM anomalies
GROUP BY reason
ORDER BY cases DESC, judged DESC, trips DESC, reason
