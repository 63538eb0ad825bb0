-- A scatter of the fixes that one run added, of which there are about $fixes. Those of other nights are not read.
WITH
-- Evenly spaced rows. There are eight for each dot that is wanted, since many will share a spot.
sampled AS (
    SELECT lat, lon
    FROM history.fixes
    WHERE added_run = $run AND rowid % ($fixes // (8 * $most) + 1) = 0
),
-- One of them in each spot of about 50 m.
spots AS (
    SELECT min({'lat': lat, 'lon': lon}) AS fix, min(lat) AS least_lat, min(lon) AS least_lon
    FROM sampled
    GROUP BY round(lat * 2000), round(lon * 2000)
)
-- The order is a shuffle that comes out the same each time.
SELECT fix.lat, fix.lon
FROM spots
ORDER BY hash(least_lat), least_lon
LIMIT $most
