-- A trip on land whose ends were seen, as `tracked_flows` counts it.
CREATE TABLE placed_trips (
    subject VARCHAR NOT NULL,          -- The person or vehicle.
    started_at TIMESTAMPTZ NOT NULL,   -- The departure.
    finished_at TIMESTAMPTZ NOT NULL,  -- The arrival.
    distance_m DOUBLE NOT NULL,        -- Its length.
    origin VARCHAR,                    -- A `poi_id`, or a zone's name when `pois.zones` is set. Empty for anywhere else.
    destination VARCHAR,               -- The same, for where it ended.
    day_type VARCHAR NOT NULL,         -- `weekday` or `weekend`, by the local time of departure.
    period VARCHAR NOT NULL,           -- The local hours of departure, such as `07-10`.
    mode VARCHAR                       -- The main mode, where modes are inferred.
);
