-- A trip considered for a detour. Each case has both its routes, and the places at which they part and rejoin.
-- packed: driven_geometry, reference_geometry
CREATE TABLE anomalies (
    subject VARCHAR NOT NULL,         -- The vehicle.
    trip_id VARCHAR NOT NULL,         -- The trip.
    started_at TIMESTAMPTZ NOT NULL,  -- When it began.
    finished_at TIMESTAMPTZ NOT NULL, -- When it ended.
    period VARCHAR NOT NULL,          -- The period of the week in which it began, whose road costs apply.
    detour_score DOUBLE,              -- From 1. Up to `detours.gamma`, how many times worse than its reference it was. A case scores above that, and the higher the better it would stand up. Null if it was not judged.
    is_detour BOOLEAN NOT NULL,       -- Whether it is a case. A verdict does not change this.
    reason VARCHAR NOT NULL,          -- Judged: `direct`, `delay`, `detour` or `multi_stop`. Not judged: `vacant`, `too_short`, `meter_stuck`, `cut`, `off_map`, `weak_match` or `few_peers`.
    explanation VARCHAR,              -- A case or a `multi_stop` ride in a few sentences, with the question to ask the driver.
    driven_m DOUBLE,                  -- The distance driven, on the reading that favours the driver.
    reference_m DOUBLE,               -- The length of its reference: the best route between the same ends or, if `basis` is `peers`, a typical peer's ride.
    excess_m DOUBLE,                  -- `driven_m` less `reference_m`, and at least 0.
    expected_s DOUBLE,                -- The usual time of the way that was driven.
    excess_s DOUBLE,                  -- How much of that the reference would have saved. Jams do not count.
    shortest_m DOUBLE,                -- The length of the shortest route on the map, whatever its speed.
    excess_over_shortest_m DOUBLE,    -- `driven_m` less `shortest_m`.
    parts_lat DOUBLE,                 -- Where the driven route first leaves the reference, degrees north.
    parts_lon DOUBLE,                 -- The same, degrees east.
    rejoins_lat DOUBLE,               -- Where it last rejoins it, degrees north.
    rejoins_lon DOUBLE,               -- The same, degrees east.
    via_lat DOUBLE,                   -- One intermediate point that would explain the whole ride, if there is one, degrees north.
    via_lon DOUBLE,                   -- The same, degrees east.
    driven_geometry BLOB,             -- The way that a case or a `multi_stop` ride drove.
    reference_geometry BLOB,          -- A case's reference.
    map_version VARCHAR,              -- The road map that it was judged on, if there is one.
    model_version VARCHAR,            -- The road costs that it was judged by.
    driver VARCHAR,                   -- The driver whom most of its fixes name, where the files say.
    basis VARCHAR,                    -- What it was judged by: its `peers`, the `roads`, or `both` where they agree that it was too long.
    pattern VARCHAR,                  -- What shows that it was `multi_stop`: `round_trip`, `errand`, `doubles_back` or `wanders`.
    strength DOUBLE,                  -- From 0 to 1, how well a case would stand up. It is a ranking, not a probability.
    excess_fare DOUBLE,               -- What the excess added to the fare, by the settings in `tariff`.
    peers INTEGER,                    -- How many rides of other vehicles between the same two places it was set beside: the nearest 30 at most.
    peers_as_far INTEGER,             -- How many of them went as far. Null, like what follows, with fewer than `detours.min_peers`.
    peer_distance_m DOUBLE,           -- Their median distance from fix to fix, scaled to this ride's own ends.
    peer_time_s DOUBLE,               -- Their median time, scaled likewise, and to the hour of this ride.
    peers_version VARCHAR             -- The peers' model that it was judged by.
);
