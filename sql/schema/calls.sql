-- A ship's stay in one port or anchorage, through any shifts of berth.
CREATE TABLE calls (
    subject VARCHAR NOT NULL,          -- The ship.
    call_id VARCHAR NOT NULL,          -- Made from the subject and the start, so it is the same in every run.
    poi_id VARCHAR NOT NULL,           -- The port or anchorage.
    started_at TIMESTAMPTZ NOT NULL,   -- The start of its first stop.
    finished_at TIMESTAMPTZ NOT NULL,  -- The end of its last stop.
    duration_s DOUBLE NOT NULL,        -- The time from one to the other.
    stops INTEGER NOT NULL             -- The stops that it is made of.
);
