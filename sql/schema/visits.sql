-- A stop, pick-up or drop-off at a poi.
CREATE TABLE visits (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    poi_id VARCHAR NOT NULL,           -- The place.
    kind VARCHAR NOT NULL,             -- `stop`, `pick_up` or `drop_off`.
    stop_id VARCHAR,                   -- The stop, where it is one.
    trip_id VARCHAR,                   -- The fare, for a pick-up or drop-off.
    started_at TIMESTAMPTZ NOT NULL,   -- The arrival.
    finished_at TIMESTAMPTZ NOT NULL,  -- The departure.
    duration_s DOUBLE NOT NULL         -- The length of the stay; 0 for a pick-up or drop-off.
);
