-- The unweighted flows of all trips or voyages whose ends were seen, on valid days or not. Where there is no survey, `flows` has the same rows.
CREATE TABLE tracked_flows (
    origin VARCHAR,                     -- A `poi_id`, or a zone's name when `pois.zones` is set. Empty for anywhere else.
    destination VARCHAR,                -- The same, for where they ended.
    day_type VARCHAR NOT NULL,          -- `weekday` or `weekend`, by the local time of departure.
    period VARCHAR NOT NULL,            -- The local hours of departure, such as `07-10`.
    mode VARCHAR,                       -- The main mode, where modes are inferred.
    trips INTEGER NOT NULL,             -- How many there were.
    subjects INTEGER NOT NULL,          -- The distinct subjects that made them.
    median_duration_s DOUBLE NOT NULL,  -- Their typical duration.
    median_distance_m DOUBLE NOT NULL,  -- Their typical length.
    ship_type VARCHAR,                  -- For voyages, the type of the ships, if they have one.
    origin_name VARCHAR,                -- For voyages, the name of the port or zone that they left.
    destination_name VARCHAR            -- The same, for where they ended.
);
