-- A part of a ship's trip that holds no turnaround and no long silence. Voyages are made of these.
CREATE TABLE passages (
    subject VARCHAR NOT NULL,          -- The ship.
    trip_id VARCHAR NOT NULL,          -- The trip.
    started_at TIMESTAMPTZ NOT NULL,   -- Its start.
    finished_at TIMESTAMPTZ NOT NULL,  -- Its end.
    distance_m DOUBLE NOT NULL         -- Its part of the trip's length.
);
