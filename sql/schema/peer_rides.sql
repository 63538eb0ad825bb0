-- A ride in the peers' model, which other rides are set beside. The rows change only when that model is refitted.
-- packed: geometry
CREATE TABLE peer_rides (
    subject VARCHAR NOT NULL,         -- The vehicle.
    trip_id VARCHAR NOT NULL,         -- The trip, as it was when the model was fitted.
    started_at TIMESTAMPTZ NOT NULL,  -- When it began.
    origin_lat DOUBLE NOT NULL,       -- Degrees north of its first fix.
    origin_lon DOUBLE NOT NULL,       -- Degrees east of the same.
    destination_lat DOUBLE NOT NULL,  -- Degrees north of its last fix.
    destination_lon DOUBLE NOT NULL,  -- Degrees east of the same.
    distance_m DOUBLE NOT NULL,       -- Its length from fix to fix, less jitter and strays.
    duration_s DOUBLE NOT NULL,       -- How long it took.
    usual_s DOUBLE NOT NULL,          -- How long it would have taken at an hour of the fleet's usual pace.
    geometry BLOB NOT NULL            -- Its track.
);
