-- What the map calls the place of a stop.
-- extends stops by stop_id
CREATE TABLE stop_names (
    subject VARCHAR NOT NULL,  -- The person, vehicle or ship.
    stop_id VARCHAR NOT NULL,  -- The stop.
    name VARCHAR NOT NULL      -- The named feature of the map that lies there, or else the junction or street.
);
