-- How much was matched. The paper's compression rate is the share of all points that a route can do without. The points
-- are the matched fixes and the junctions between them, and the ends of the traversals are those that are kept.
WITH fixes_by_status AS (
    SELECT
        count(*) AS fixes,
        count(edge_id) AS on_roads,
        count(*) FILTER (status = 'outlier') AS outliers,
        count(*) FILTER (status = 'off_map') AS off_map
    FROM matched_fixes
), traversal_totals AS (
    SELECT count(*) AS traversals, count(*) FILTER (offset_m = 0) AS junctions FROM traversals
), route_totals AS (
    SELECT
        count(*) AS routes,
        count(*) FILTER (piece = 0) AS trips,
        sum(length_m::BIGINT) AS metres,
        sum(wrong_way_m::BIGINT) AS wrong_way_metres,
        sum((confidence * length_m)::BIGINT) AS confident_metres
    FROM routes
)
SELECT
    trips AS trips_matched,
    routes - trips AS breaks,
    metres / 1000 AS route_km,
    confident_metres / nullif(metres, 0) AS mean_confidence,
    wrong_way_metres / nullif(metres, 0) AS wrong_way_share,
    on_roads / nullif(fixes, 0) AS matched_share,
    outliers / nullif(fixes, 0) AS outlier_share,
    off_map / nullif(fixes, 0) AS off_map_share,
    1 - (traversals + routes) / nullif(on_roads + junctions, 0) AS compression_rate
FROM fixes_by_status, traversal_totals, route_totals;
