-- A row of `mode_shares` for one group of people on one type of day. The groups of one `attribute` hold everyone once.
CREATE TABLE mode_shares_by_group (
    attribute VARCHAR NOT NULL,  -- The column of the person file that the people are split by, or `all`.
    value VARCHAR,               -- The group's value in that column, or `all`. Null for those who have none.
    day_type VARCHAR NOT NULL,   -- `weekday`, `weekend` or `all`.
    scope VARCHAR NOT NULL,      -- `everyday`, or `long_distance` for flights and trips marked so.
    basis VARCHAR NOT NULL,      -- `trips` (by main mode), `legs` or `distance` (of legs).
    mode VARCHAR NOT NULL,       -- The mode, after corrections.
    share DOUBLE NOT NULL,       -- From 0 to 1. Those of one scope and basis sum to 1.
    low DOUBLE,                  -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE,                 -- The upper end.
    sample INTEGER NOT NULL      -- The trips or legs behind it, unweighted.
);
