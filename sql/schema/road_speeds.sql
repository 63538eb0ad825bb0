-- The speeds of all the `road_passages` along a named road, in one direction and one hour of the week.
CREATE TABLE road_speeds (
    name VARCHAR NOT NULL,          -- The name of the road. Roads that share a name count as one.
    direction VARCHAR NOT NULL,     -- The way that the traffic runs, such as `north` or `south-west`.
    hour_of_week INTEGER NOT NULL,  -- The local hour, from 0 at midnight before Monday up to 167.
    passages INTEGER NOT NULL,      -- How many passages there were.
    vehicles INTEGER NOT NULL,      -- How many vehicles made them.
    p15_mps DOUBLE NOT NULL,        -- The 15th percentile of their speeds.
    p50_mps DOUBLE NOT NULL,        -- The median.
    p85_mps DOUBLE NOT NULL         -- The 85th percentile.
);
