-- The main mode of a trip that has legs.
-- extends trips by trip_id
CREATE TABLE trip_modes (
    subject VARCHAR NOT NULL,   -- The person, vehicle or ship.
    trip_id VARCHAR NOT NULL,   -- The trip.
    main_mode VARCHAR NOT NULL  -- The mode that stands for the trip, by the rule in `modes.main_mode`, after corrections.
);
