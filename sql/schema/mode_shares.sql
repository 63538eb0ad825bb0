-- A mode's weighted share of the travel on valid days.
CREATE TABLE mode_shares (
    scope VARCHAR NOT NULL,  -- `everyday`, or `long_distance` for flights and trips marked so.
    basis VARCHAR NOT NULL,  -- `trips` (by main mode), `legs` or `distance` (of legs).
    mode VARCHAR NOT NULL,   -- The mode, after corrections.
    share DOUBLE NOT NULL,   -- From 0 to 1. Those of one scope and basis sum to 1.
    low DOUBLE,              -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE,             -- The upper end.
    sample INTEGER NOT NULL  -- The trips or legs behind it, unweighted.
);
