-- A point of interest: a place where subjects stay, or where fares begin and end.
CREATE TABLE pois (
    poi_id VARCHAR NOT NULL,      -- Made from its earliest visit, so it lasts as data grows.
    name VARCHAR,                 -- The known place of `pois.names` that lies there, if any.
    lat DOUBLE NOT NULL,          -- The centre, in degrees north.
    lon DOUBLE NOT NULL,          -- The centre, in degrees east.
    subjects INTEGER NOT NULL,    -- The distinct subjects that were there.
    visits INTEGER NOT NULL,      -- Its stops, turnarounds, pick-ups and drop-offs.
    pick_ups INTEGER NOT NULL,    -- The fares that began there.
    drop_offs INTEGER NOT NULL,   -- The fares that ended there.
    typical_stay_s DOUBLE,        -- The median length of its complete stops; for a port, of its complete calls.
    evidence DOUBLE NOT NULL,     -- Grows with each distinct subject, and ever more slowly with the length of their stay.
    rank INTEGER NOT NULL,        -- Its place in order of evidence, from 1. Depots come last.
    importance VARCHAR NOT NULL,  -- `medium` from the mean evidence of all pois, `high` from the mean of those, else `low`.
    geometry BLOB NOT NULL,       -- The dilated region, cut in two where it crosses the 180th meridian.
    kind VARCHAR,                 -- For ships: `port`, `anchorage` or `offshore`. For a fleet: `depot` where vehicles park, and null for a hot spot.
    port_id VARCHAR               -- The `poi_id` of the port that an anchorage serves, if any.
);
