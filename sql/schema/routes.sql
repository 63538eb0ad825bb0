-- An unbroken matched piece of a trip.
-- packed: geometry
CREATE TABLE routes (
    subject VARCHAR NOT NULL,          -- The person or vehicle.
    trip_id VARCHAR NOT NULL,          -- The trip.
    mode VARCHAR NOT NULL,             -- The mode that it was matched in: walk, bike, car, taxi or bus.
    piece INTEGER NOT NULL,            -- The place of the route in its trip, from 0. A break lies between two pieces.
    leg_id VARCHAR,                    -- The leg that it follows. Null where the trip was matched whole.
    started_at TIMESTAMPTZ NOT NULL,   -- When the route begins.
    finished_at TIMESTAMPTZ NOT NULL,  -- When it ends.
    length_m DOUBLE NOT NULL,          -- The distance along the roads.
    wrong_way_m DOUBLE NOT NULL,       -- How much of that runs against a one-way rule for its mode.
    cycleway_m DOUBLE NOT NULL,        -- How much is on cycleways, and on paths that are designated for bicycles.
    footway_m DOUBLE NOT NULL,         -- How much is on other paths, footways, steps and pedestrian streets.
    main_road_m DOUBLE NOT NULL,       -- How much is on motorways, on trunk, primary and secondary roads, and on their links.
    confidence DOUBLE NOT NULL,        -- From 0 to 1; a ranking of how far to trust the roads chosen, not a probability.
    geometry BLOB NOT NULL             -- The line that was travelled, to within half a metre of its edges.
);
