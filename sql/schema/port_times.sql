-- The calls that ships of one type made at one port, and how long they took.
CREATE TABLE port_times (
    poi_id VARCHAR NOT NULL,       -- The port.
    port_name VARCHAR,             -- Its name, if it has one.
    ship_type VARCHAR,             -- The type. Empty for the ships that have none.
    calls INTEGER NOT NULL,        -- All their calls.
    ships INTEGER NOT NULL,        -- The distinct ships that made them.
    timed_calls INTEGER NOT NULL,  -- The calls that are complete and reached a berth. The times are of these alone.
    median_wait_s DOUBLE,          -- The median `wait_s`.
    mean_wait_s DOUBLE,            -- The mean `wait_s`.
    median_berth_s DOUBLE,         -- The median `berth_s`.
    median_duration_s DOUBLE       -- The median `duration_s`.
);
