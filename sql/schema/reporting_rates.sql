-- The share of one source's trips that the other lacks.
CREATE TABLE reporting_rates (
    missing_from VARCHAR NOT NULL,  -- `diary` for tracked trips that were not reported, `gps` for the reverse.
    mode VARCHAR NOT NULL,          -- The main mode in the source that has the trip, or `all`.
    trips INTEGER NOT NULL,         -- The trips in that source.
    missing INTEGER NOT NULL,       -- Those that the other lacks.
    rate DOUBLE NOT NULL,           -- Their share, unweighted.
    low DOUBLE,                     -- The lower end of its interval. Null where the sample cannot give one.
    high DOUBLE                     -- The upper end.
);
