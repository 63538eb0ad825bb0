-- The trips from one place to another in one period and mode: the origin-destination table. For a survey it counts the rows of `survey_trips`, and for ships it counts voyages.
CREATE TABLE flows (
    origin VARCHAR,                     -- A `poi_id`, or a zone's name when `pois.zones` is set. Empty for anywhere else.
    destination VARCHAR,                -- The same, for where they ended.
    day_type VARCHAR NOT NULL,          -- `weekday` or `weekend`, by the local time of departure; for a survey, by the travel day.
    period VARCHAR NOT NULL,            -- The local hours of departure, such as `07-10`.
    mode VARCHAR,                       -- The main mode, where modes are inferred.
    trips INTEGER NOT NULL,             -- How many there were.
    subjects INTEGER NOT NULL,          -- The distinct subjects that made them.
    median_duration_s DOUBLE NOT NULL,  -- Their typical duration.
    median_distance_m DOUBLE NOT NULL,  -- Their typical length.
    trips_per_day DOUBLE,               -- For a survey, the sum of their weights: the trips that all its people, as weighted, make on an average day.
    trips_per_day_of_type DOUBLE,       -- The same on an average day of this `day_type`, such as an average weekday.
    ship_type VARCHAR,                  -- For voyages, the type of the ships, if they have one.
    origin_name VARCHAR,                -- For voyages, the name of the port or zone that they left.
    destination_name VARCHAR            -- The same, for where they ended.
);
