-- A line of the analyst's file of corrections.
CREATE TABLE corrections (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    started_at TIMESTAMPTZ NOT NULL,   -- The start of the time that is corrected.
    finished_at TIMESTAMPTZ NOT NULL,  -- Its end, or the start again where the file gives one instant.
    action VARCHAR NOT NULL,           -- `add_stop`, `remove_stop`, `add_trip`, `split_leg`, `set_mode`, `set_purpose` or `exclude_day`.
    value VARCHAR,                     -- The mode or the purpose. An added stop may have a purpose too.
    day DATE,                          -- The local date, where a day is excluded by its date rather than by a time in it.
    lat DOUBLE,                        -- Degrees north of an added stop or an added trip's destination, where the file gives a place.
    lon DOUBLE,                        -- Degrees east of the same.
    line BIGINT,                       -- Its line in the file.
    distance_m DOUBLE                  -- The length of an added trip, where the file gives it.
);
