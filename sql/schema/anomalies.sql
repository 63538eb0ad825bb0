-- A trip considered for a detour. Routes, places and the comparison with the shortest route are given for each case.
CREATE TABLE anomalies (
    subject VARCHAR NOT NULL,         -- The vehicle.
    trip_id VARCHAR NOT NULL,         -- The trip.
    started_at TIMESTAMPTZ NOT NULL,  -- When it began.
    finished_at TIMESTAMPTZ NOT NULL, -- When it ended.
    period VARCHAR NOT NULL,          -- The period of the week whose costs it is judged by.
    detour_score DOUBLE,              -- How many times worse than the best route it was, from 1. Null if it was not judged.
    is_detour BOOLEAN NOT NULL,       -- Whether it is a case.
    reason VARCHAR NOT NULL,          -- Judged: `direct`, `delay` or `detour`. Not judged: `vacant`, `too_short`, `meter_stuck`, `cut`, `off_map`, `weak_match`, `round_trip` or `errand`.
    explanation VARCHAR,              -- The case in a few sentences, with the question to ask the driver.
    driven_m DOUBLE,                  -- The length of the driven route, on the reading that favours the driver.
    reference_m DOUBLE,               -- The length of the best route between the same ends.
    excess_m DOUBLE,                  -- `driven_m` less `reference_m`.
    expected_s DOUBLE,                -- The usual time of the driven route in that period.
    excess_s DOUBLE,                  -- How much of that the best route would have saved. Jams do not count.
    shortest_m DOUBLE,                -- The length of the shortest route, whatever its speed.
    excess_over_shortest_m DOUBLE,    -- `driven_m` less `shortest_m`.
    parts_lat DOUBLE,                 -- Where the driven route first leaves the best one, degrees north.
    parts_lon DOUBLE,                 -- The same, degrees east.
    rejoins_lat DOUBLE,               -- Where it last rejoins it, degrees north.
    rejoins_lon DOUBLE,               -- The same, degrees east.
    via_lat DOUBLE,                   -- One intermediate point that would explain the whole ride, if there is one, degrees north.
    via_lon DOUBLE,                   -- The same, degrees east.
    driven_geometry BLOB,             -- The driven route.
    reference_geometry BLOB,          -- The best route.
    map_version VARCHAR NOT NULL,     -- The road map that it was judged on.
    model_version VARCHAR NOT NULL    -- The road costs that it was judged by.
);
