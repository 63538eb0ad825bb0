-- The points at which a route ends and the next route of its leg resumes, unless a silence of over $max_gap_s may be why.
-- Only routes $since a time count. The stored lists give a line's ends without building the line.
WITH broken AS (
    SELECT
        trip_id, piece, leg_id, started_at, finished_at,
        geometry_lats[1] AS first_lat,
        geometry_lons[1] AS first_lon,
        geometry_lats[-1] AS last_lat,
        geometry_lons[-1] AS last_lon
    FROM history.routes
    WHERE retired_run IS NULL AND started_at >= $since
        AND trip_id IN (SELECT trip_id FROM routes WHERE piece = 1 AND started_at >= $since)
)

SELECT
    earlier.last_lat AS end_lat,
    earlier.last_lon AS end_lon,
    later.first_lat AS resume_lat,
    later.first_lon AS resume_lon
FROM broken AS later
JOIN broken AS earlier ON earlier.trip_id = later.trip_id AND earlier.piece = later.piece - 1
WHERE earlier.leg_id IS NOT DISTINCT FROM later.leg_id AND epoch(later.started_at - earlier.finished_at) <= $max_gap_s
ORDER BY later.trip_id, later.piece;
