-- A ship's passage from one call to the next, through any stops at sea.
CREATE TABLE voyages (
    subject VARCHAR NOT NULL,             -- The ship.
    voyage_id VARCHAR NOT NULL,           -- Made from the subject and the start, so it is the same in every run.
    origin_poi_id VARCHAR NOT NULL,       -- Where it left.
    destination_poi_id VARCHAR NOT NULL,  -- Where it arrived; the same place after a round trip.
    started_at TIMESTAMPTZ NOT NULL,      -- The departure.
    finished_at TIMESTAMPTZ NOT NULL,     -- The arrival.
    distance_m DOUBLE NOT NULL,           -- The length of its trips. It falls short where the ship went unheard.
    trips INTEGER NOT NULL                -- The trips that it is made of.
);
