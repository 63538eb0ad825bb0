-- One direction of a road or path between two junctions. A one-way road has its forbidden direction here too, marked.
CREATE TABLE edges (
    edge_id BIGINT NOT NULL,      -- Comes from the edge's shape and direction, so it survives a map update.
    way_id BIGINT,                -- The OSM way that the edge is part of.
    name VARCHAR,                 -- The name of the road.
    road_class VARCHAR NOT NULL,  -- The OSM highway class, such as primary or residential.
    length_m DOUBLE NOT NULL,     -- The length along the road.
    speed_mps DOUBLE NOT NULL,    -- The nominal speed of the class, or the speed limit where that is lower.
    wrong_way BOOLEAN NOT NULL,   -- Whether this direction runs against the one-way rule for cars or, on a path, for bicycles.
    restricted BOOLEAN NOT NULL,  -- Whether the road is closed to a car that is passing through: a path, private, or for buses.
    modes VARCHAR NOT NULL,       -- Those of walk, bike, car, taxi and bus that may travel in this direction, if only for access.
    geometry BLOB NOT NULL        -- The line, in the direction of travel.
);
