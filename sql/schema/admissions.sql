-- What the gate decided about a delivery, and how a sample of its positions lies on the road map.
CREATE TABLE admissions (
    delivery_id BIGINT NOT NULL,    -- The delivery, as in `files`.
    status VARCHAR NOT NULL,        -- `accepted`; `refused`; or `unused`, where another reading of the version is chosen.
    reason VARCHAR,                 -- Why it is refused, and what to change.
    was_accepted BOOLEAN NOT NULL,  -- Whether it was accepted on the last night that its file was there.
    rules VARCHAR,                  -- A digest of the settings, suites and road map by which it was judged.
    lat DOUBLE,                     -- The median of the sample, in degrees north.
    lon DOUBLE,                     -- The median of the sample, in degrees east.
    sampled INTEGER,                -- The positions that were compared with the map. Null without a map.
    off_map INTEGER,                -- Those over 100 m from every road.
    on_road INTEGER,                -- Those within 15 m of a road.
    on_road_gcj02 INTEGER,          -- The same, if they are read as GCJ-02.
    on_road_bd09 INTEGER            -- The same, if they are read as BD-09.
);
