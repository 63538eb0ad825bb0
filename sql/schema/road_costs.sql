-- What an edge that some trip has used costs in one mode and one period of the week. Other edges cost as their road class does.
CREATE TABLE road_costs (
    edge_id BIGINT NOT NULL,        -- The directed edge.
    mode VARCHAR NOT NULL,          -- The mode whose traversals it was learned from.
    period VARCHAR NOT NULL,        -- Local time: `night`, `morning_peak`, `midday`, `evening_peak`, `evening` or `weekend`; `all` if periods are off.
    travel_time_s DOUBLE NOT NULL,  -- The expected time over the whole edge, with its share of waiting.
    speed_mps DOUBLE NOT NULL,      -- The edge's length over that time.
    cost DOUBLE NOT NULL,           -- `costs.alpha` times its metres, plus 1 - `costs.alpha` times its seconds.
    samples INTEGER NOT NULL,       -- The traversals in this period that were learned from.
    edge_samples INTEGER NOT NULL   -- The same in all periods.
);
