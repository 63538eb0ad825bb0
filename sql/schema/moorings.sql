-- The evidence from which the kind of a ship's stop is decided.
CREATE TABLE moorings (
    subject VARCHAR NOT NULL,          -- The ship.
    stop_id VARCHAR NOT NULL,          -- The stop.
    started_at TIMESTAMPTZ NOT NULL,   -- Its start.
    finished_at TIMESTAMPTZ NOT NULL,  -- Its end.
    shore_m DOUBLE NOT NULL,           -- The distance to the coastline, up to 100 km. It is negative on rivers, lakes and land.
    swing_m DOUBLE,                    -- The median distance of its fixes from their middle. Empty with under four fixes.
    nav_status VARCHAR                 -- `moored` or `at_anchor`, if the ship mostly reported that.
);
