-- A row of `trip_rates` for one group of people on one type of day. The groups of one `attribute` hold everyone once. Only this table has the measure `co2_g`.
CREATE TABLE trip_rates_by_group (
    attribute VARCHAR NOT NULL,  -- The column of the person file that the people are split by, or `all`.
    value VARCHAR,               -- The group's value in that column, or `all`. Null for those who have none.
    day_type VARCHAR NOT NULL,   -- `weekday`, `weekend` or `all`.
    scope VARCHAR NOT NULL,      -- `everyday`, or `long_distance` for flights and trips marked so.
    measure VARCHAR NOT NULL,    -- `trips`, `legs`, `distance_m`, `travel_s` or `co2_g`.
    per_day DOUBLE NOT NULL,     -- The mean.
    low DOUBLE,                  -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE,                 -- The upper end.
    people INTEGER NOT NULL,     -- The people who have a valid day and a weight.
    days INTEGER NOT NULL        -- Their valid days.
);
