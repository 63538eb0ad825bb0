-- A leg or stay that a subject reported.
CREATE TABLE diary (
    subject VARCHAR NOT NULL,          -- The person.
    started_at TIMESTAMPTZ NOT NULL,   -- The reported start.
    finished_at TIMESTAMPTZ NOT NULL,  -- The reported end, never before the start.
    kind VARCHAR NOT NULL,             -- `leg` or `stay`.
    mode VARCHAR,                      -- `walk`, `bike`, `bus`, `car`, `rail`, `air` or `other`.
    reported_mode VARCHAR,             -- The diary's own word for the mode.
    purpose VARCHAR,                   -- The reported purpose.
    lat DOUBLE,                        -- Degrees north, where the diary gives a place.
    lon DOUBLE                         -- Degrees east, where the diary gives a place.
);
