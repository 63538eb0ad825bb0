-- A stop that was inferred, but that the analyst removed or replaced. It counts in no total.
CREATE TABLE overruled_stops (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    stop_id VARCHAR NOT NULL,          -- The id that it has in `stops` without the correction.
    started_at TIMESTAMPTZ NOT NULL,   -- The inferred arrival.
    finished_at TIMESTAMPTZ NOT NULL,  -- The inferred departure.
    lat DOUBLE NOT NULL,               -- The centre, in degrees north.
    lon DOUBLE NOT NULL                -- The centre, in degrees east.
);
