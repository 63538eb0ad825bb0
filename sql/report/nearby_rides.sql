-- The rides of the peers' model whose ends lie $within so many degrees north of a ride's, and as far east or west.
-- Their tracks are left out, since few are wanted.
CREATE OR REPLACE TEMP MACRO degrees_apart(lat, lon, other_lat, other_lon) AS
    greatest(abs(lat - other_lat), least(abs(lon - other_lon), 360 - abs(lon - other_lon)) * cos(radians(lat)));

SELECT * EXCLUDE (geometry)
FROM peer_rides
WHERE origin_lat BETWEEN $origin_lat - $within AND $origin_lat + $within  -- this rules out most rides quickly
    AND degrees_apart(origin_lat, origin_lon, $origin_lat, $origin_lon) <= $within
    AND degrees_apart(destination_lat, destination_lon, $destination_lat, $destination_lon) <= $within
ORDER BY subject, started_at;
