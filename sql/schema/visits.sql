-- A stop, turnaround, pick-up or drop-off at a poi.
CREATE TABLE visits (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    poi_id VARCHAR NOT NULL,           -- The place.
    kind VARCHAR NOT NULL,             -- `stop`, `turnaround`, `pick_up` or `drop_off`.
    stop_id VARCHAR,                   -- The stop, where it is one.
    trip_id VARCHAR,                   -- The fare, for a pick-up or drop-off; the trip, for a turnaround.
    started_at TIMESTAMPTZ NOT NULL,   -- The arrival.
    finished_at TIMESTAMPTZ NOT NULL,  -- The departure.
    duration_s DOUBLE NOT NULL,        -- The length of the stay; 0 for a pick-up or drop-off.
    status VARCHAR NOT NULL            -- Whether both its ends were seen, as for `stops`.
);
