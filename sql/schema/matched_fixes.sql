-- What matching made of one fix of a trip.
CREATE TABLE matched_fixes (
    subject VARCHAR NOT NULL,   -- The person or vehicle.
    trip_id VARCHAR NOT NULL,   -- The trip.
    mode VARCHAR NOT NULL,      -- The mode that it was matched in.
    time TIMESTAMPTZ NOT NULL,  -- When the fix was taken.
    status VARCHAR NOT NULL,    -- matched, interpolated (it had hardly moved, and was placed afterwards), outlier or off_map.
    edge_id BIGINT,             -- The edge that it lies on. Null, like what follows, for outlier and off_map.
    offset_m DOUBLE,            -- How far along that edge.
    lat DOUBLE,                 -- The position on the road, degrees north.
    lon DOUBLE,                 -- The position on the road, degrees east.
    error_m DOUBLE              -- The distance from the fix to that position.
);
