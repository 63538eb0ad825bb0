-- A trip's unbroken run of 100 m or more along one named road, in one direction.
CREATE TABLE road_passages (
    subject VARCHAR NOT NULL,         -- The vehicle.
    trip_id VARCHAR NOT NULL,         -- The trip.
    entered_at TIMESTAMPTZ NOT NULL,  -- When the run began.
    left_at TIMESTAMPTZ NOT NULL,     -- When it ended.
    name VARCHAR NOT NULL,            -- The name of the road.
    direction VARCHAR NOT NULL,       -- The way that it ran, such as `north` or `south-west`.
    hour_of_week INTEGER NOT NULL,    -- The local hour in which it began, from 0 at midnight before Monday up to 167.
    length_m DOUBLE NOT NULL,         -- The distance along the road.
    speed_mps DOUBLE NOT NULL         -- That over the time, waiting included.
);
