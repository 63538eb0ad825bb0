-- A silence over `ships.max_silence_s` that began at sea. The ship may have switched off, or sailed out of range.
CREATE TABLE silences (
    subject VARCHAR NOT NULL,          -- The ship.
    started_at TIMESTAMPTZ NOT NULL,   -- The last fix before it.
    finished_at TIMESTAMPTZ NOT NULL,  -- The first fix after it.
    duration_s DOUBLE NOT NULL,        -- The time from one to the other.
    outage_s DOUBLE NOT NULL,          -- The part of that time in which no ship at all was heard, as on a missing day.
    origin_lat DOUBLE NOT NULL,        -- Degrees north at which it began.
    origin_lon DOUBLE NOT NULL,        -- Degrees east at which it began.
    destination_lat DOUBLE NOT NULL,   -- Degrees north at which it ended.
    destination_lon DOUBLE NOT NULL,   -- Degrees east at which it ended.
    distance_m DOUBLE NOT NULL,        -- From the one position to the other, by the great circle.
    shore_m DOUBLE NOT NULL            -- From where it began to the coastline, up to 100 km.
);
