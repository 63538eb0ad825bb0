-- A weighted mean for each valid person-day.
CREATE TABLE trip_rates (
    scope VARCHAR NOT NULL,    -- `everyday`, or `long_distance` for flights and trips marked so.
    measure VARCHAR NOT NULL,  -- `trips`, `legs`, `distance_m` or `travel_s`.
    per_day DOUBLE NOT NULL,   -- The mean.
    low DOUBLE,                -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE,               -- The upper end.
    people INTEGER NOT NULL,   -- The people who have a valid day and a weight.
    days INTEGER NOT NULL      -- Their valid days.
);
