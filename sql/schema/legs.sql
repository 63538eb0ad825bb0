-- A part of a trip in one mode. A trip's legs and the stops inside it fill the trip exactly.
CREATE TABLE legs (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    trip_id VARCHAR NOT NULL,          -- The trip that the leg is part of.
    leg_id VARCHAR NOT NULL,           -- An id that stands while the subject and the start do.
    started_at TIMESTAMPTZ NOT NULL,   -- When the leg began.
    finished_at TIMESTAMPTZ NOT NULL,  -- When it ended.
    distance_m DOUBLE NOT NULL,        -- Its share of the trip's distance, by length of track; by time where the mode is fixed.
    mode VARCHAR NOT NULL,             -- walk, bike, bus, car, rail, air or other, after the analyst's corrections.
    inferred_mode VARCHAR NOT NULL,    -- The mode before any correction.
    confidence DOUBLE NOT NULL,        -- The probability that the inferred mode is right; 1 where a setting fixes it.
    submode VARCHAR,                   -- tram, metro, train or ferry, where the transit lines say so.
    line VARCHAR                       -- The name of the line, where the leg follows one and no other.
);
