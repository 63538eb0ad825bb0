-- What the map calls a poi that no list has named.
-- extends pois by poi_id
CREATE TABLE poi_names (
    poi_id VARCHAR NOT NULL,  -- The poi.
    name VARCHAR NOT NULL     -- The named feature of the map that lies there, or else the junction or street.
);
