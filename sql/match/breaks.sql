-- The points at which a route ends and the next route of its leg resumes, unless a silence of over $max_gap_s may be why.
-- In a line's WKB, bytes 10 to 25 are its first point and the last 16 are its last.
SELECT earlier.geometry[-16:] AS ends, later.geometry[10:25] AS resumes
FROM routes AS later
JOIN routes AS earlier ON earlier.trip_id = later.trip_id AND earlier.piece = later.piece - 1
WHERE later.piece > 0
    AND earlier.leg_id IS NOT DISTINCT FROM later.leg_id
    AND epoch(later.started_at - earlier.finished_at) <= $max_gap_s
ORDER BY later.trip_id, later.piece;
