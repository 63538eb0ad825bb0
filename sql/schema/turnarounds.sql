-- A point of a ship's trip at which it may have lain briefly at a berth. One that lies in a port is a call.
CREATE TABLE turnarounds (
    subject VARCHAR NOT NULL,          -- The ship.
    trip_id VARCHAR NOT NULL,          -- The trip.
    started_at TIMESTAMPTZ NOT NULL,   -- The likely arrival, which may lie between two fixes.
    finished_at TIMESTAMPTZ NOT NULL,  -- The likely departure.
    lat DOUBLE NOT NULL,               -- Degrees north of the berth, or of the middle of the circle that would hold it.
    lon DOUBLE NOT NULL,               -- Degrees east of the same.
    radius_m DOUBLE NOT NULL           -- 0 if the ship was seen at the shore. Otherwise a known berth must lie this near.
);
