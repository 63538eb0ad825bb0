-- The trips that begin in one hour of a valid person-day, as a weighted mean. The hours of a scope sum to its trip rate.
CREATE TABLE time_of_day (
    scope VARCHAR NOT NULL,   -- `everyday`, or `long_distance` for flights and trips marked so.
    hour INTEGER NOT NULL,    -- The local hour of departure, from 0 to 23.
    per_day DOUBLE NOT NULL,  -- The mean.
    low DOUBLE,               -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE,              -- The upper end.
    sample INTEGER NOT NULL   -- The trips behind it, unweighted.
);
