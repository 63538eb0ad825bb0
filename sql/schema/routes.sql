-- An unbroken matched piece of a trip.
CREATE TABLE routes (
    subject VARCHAR NOT NULL,          -- The person or vehicle.
    trip_id VARCHAR NOT NULL,          -- The trip.
    piece INTEGER NOT NULL,            -- The place of the route in its trip, from 0. A break lies between two pieces.
    started_at TIMESTAMPTZ NOT NULL,   -- When the route begins.
    finished_at TIMESTAMPTZ NOT NULL,  -- When it ends.
    length_m DOUBLE NOT NULL,          -- The distance along the roads.
    wrong_way_m DOUBLE NOT NULL,       -- How much of that runs against a one-way rule.
    confidence DOUBLE NOT NULL,        -- From 0 to 1; a ranking of how far to trust the roads chosen, not a probability.
    geometry BLOB NOT NULL             -- The line that was driven.
);
