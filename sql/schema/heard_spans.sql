-- A run of a ship's fixes on one local day, with no silence over `ships.max_silence_s`.
CREATE TABLE heard_spans (
    subject VARCHAR NOT NULL,          -- The ship.
    day DATE NOT NULL,                 -- The local date.
    started_at TIMESTAMPTZ NOT NULL,   -- The first fix.
    finished_at TIMESTAMPTZ NOT NULL,  -- The last fix.
    first_lat DOUBLE NOT NULL,         -- Degrees north of the first fix.
    first_lon DOUBLE NOT NULL,         -- Degrees east of the first fix.
    last_lat DOUBLE NOT NULL,          -- Degrees north of the last fix.
    last_lon DOUBLE NOT NULL,          -- Degrees east of the last fix.
    last_shore_m DOUBLE NOT NULL       -- From the last fix to the coastline, as in `moorings`.
);
