-- How a ship lay during a stop.
-- extends stops by stop_id
CREATE TABLE stop_kinds (
    subject VARCHAR NOT NULL,  -- The ship.
    stop_id VARCHAR NOT NULL,  -- The stop.
    kind VARCHAR NOT NULL      -- For ships: `berth`, `anchorage` or `offshore`.
);
