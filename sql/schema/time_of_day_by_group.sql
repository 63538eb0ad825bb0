-- A row of `time_of_day` for one group of people on one type of day. The groups of one `attribute` hold everyone once.
CREATE TABLE time_of_day_by_group (
    attribute VARCHAR NOT NULL,  -- The column of the person file that the people are split by, or `all`.
    value VARCHAR,               -- The group's value in that column, or `all`. Null for those who have none.
    day_type VARCHAR NOT NULL,   -- `weekday`, `weekend` or `all`.
    scope VARCHAR NOT NULL,      -- `everyday`, or `long_distance` for flights and trips marked so.
    hour INTEGER NOT NULL,       -- The local hour of departure, from 0 to 23.
    per_day DOUBLE NOT NULL,     -- The mean.
    low DOUBLE,                  -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE,                 -- The upper end.
    sample INTEGER NOT NULL      -- The trips behind it, unweighted.
);
