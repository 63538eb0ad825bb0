-- A port's local day. A day on which no ship was heard anywhere has no row.
CREATE TABLE port_days (
    poi_id VARCHAR NOT NULL,           -- The port.
    port_name VARCHAR,                 -- Its name, if it has one.
    day DATE NOT NULL,                 -- The local date.
    heard_s DOUBLE NOT NULL,           -- How much of the day the data covers. With less than all, the counts fall short.
    arrivals INTEGER NOT NULL,         -- The calls that were seen to begin.
    departures INTEGER NOT NULL,       -- The calls that were seen to end.
    ships_at_anchor INTEGER NOT NULL,  -- The distinct ships that lay at anchor for this port at some time of the day.
    ships_at_berth INTEGER NOT NULL,   -- The distinct ships that lay at its berths at some time of the day.
    timed_calls INTEGER NOT NULL,      -- The arrivals whose call is complete and reached a berth.
    median_wait_s DOUBLE,              -- The median `wait_s` of those calls.
    mean_wait_s DOUBLE                 -- Their mean `wait_s`.
);
