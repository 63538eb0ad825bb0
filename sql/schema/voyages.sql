-- A ship's way from one call to the next, through any stops at sea. Where the track breaks off, so does the voyage.
CREATE TABLE voyages (
    subject VARCHAR NOT NULL,          -- The ship.
    voyage_id VARCHAR NOT NULL,        -- Made from the subject and the start, so it is the same in every run.
    origin_poi_id VARCHAR,             -- The port that it left, if that was seen.
    destination_poi_id VARCHAR,        -- The port that it reached, if that was seen; the same port after a round trip.
    started_at TIMESTAMPTZ NOT NULL,   -- The departure, or else when the ship came to be heard.
    finished_at TIMESTAMPTZ NOT NULL,  -- The arrival, or else when the ship was last heard.
    distance_m DOUBLE NOT NULL,        -- Along the track, and straight across short silences.
    trips INTEGER NOT NULL,            -- The trips of which it holds some part.
    status VARCHAR NOT NULL,           -- `complete`; or the data lacks its origin (`start_unseen`) or its destination (`unfinished`).
    duration_s DOUBLE NOT NULL,        -- The time from its start to its finish.
    origin_name VARCHAR,               -- The name of the port that it left.
    destination_name VARCHAR,          -- The name of the port that it reached.
    ship_type VARCHAR                  -- The ship's type in `subjects`, if it has one.
);
