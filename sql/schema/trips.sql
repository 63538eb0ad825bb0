-- The travel between two stops that are not transfers. A run of fixes with one `trip` value, or with `occupied`, is a trip too, and may contain stops.
CREATE TABLE trips (
    subject VARCHAR NOT NULL,           -- The person, vehicle or ship.
    trip_id VARCHAR NOT NULL,           -- Made from the subject and the start, so it is the same in every run.
    started_at TIMESTAMPTZ NOT NULL,    -- The departure.
    finished_at TIMESTAMPTZ NOT NULL,   -- The arrival.
    distance_m DOUBLE NOT NULL,         -- Along the track, less its jitter, and straight across silences.
    observed_s DOUBLE NOT NULL,         -- The time covered by fixes.
    status VARCHAR NOT NULL,            -- A trip between stops is `complete`, `start_unseen`, `unfinished` or `partial` (neither end seen). A `trip` value or an added trip is `given`. An occupied run is `paid`, `too_short`, `meter_stuck` or `cut` by the edge of the data.
    origin_lat DOUBLE NOT NULL,         -- Degrees north of the stop that it left. A fare, a `given` trip or a trip with no such stop has that of its first fix.
    origin_lon DOUBLE NOT NULL,         -- Degrees east of the same.
    destination_lat DOUBLE NOT NULL,    -- Degrees north of the stop that it reached. A fare, a `given` trip or a trip with no such stop has that of its last fix.
    destination_lon DOUBLE NOT NULL,    -- Degrees east of the same.
    origin_stop_id VARCHAR,             -- The stop at which it began, if any.
    destination_stop_id VARCHAR,        -- The stop at which it ended, if any.
    trip VARCHAR,                       -- The file's own trip label, where it has one.
    occupied BOOLEAN,                   -- Whether the taxi had a fare at most of its fixes, where known.
    is_long_distance BOOLEAN NOT NULL,  -- Whether it is at least `trips.long_distance_m` long.
    is_added BOOLEAN                    -- Whether it comes from the analyst's corrections rather than from the fixes.
);
