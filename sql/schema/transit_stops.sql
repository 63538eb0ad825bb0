-- A stop, a station or a pier of public transport.
CREATE TABLE transit_stops (
    mode VARCHAR NOT NULL,  -- What stops here, in the words of `transit_lines`. A stop has a row for each mode.
    name VARCHAR,           -- The name of the stop.
    lat DOUBLE NOT NULL,    -- Degrees north.
    lon DOUBLE NOT NULL     -- Degrees east.
);
