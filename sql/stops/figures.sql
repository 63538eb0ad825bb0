-- How many stops there are of each kind, and the share of their time that the fixes cover.
SELECT
    count(*) AS stops,
    count(*) FILTER (is_transfer) AS transfers,
    count(*) FILTER (is_added) AS added,
    (SELECT count(*) FROM overruled_stops) AS overruled,
    sum(observed_s::BIGINT) / sum(epoch(finished_at - started_at)::BIGINT) AS observed_share
FROM stops
