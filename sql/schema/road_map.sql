-- The road map that the project uses. It has one row, or none.
CREATE TABLE road_map (
    version VARCHAR NOT NULL,      -- A digest of its roads and their rules.
    cache_file VARCHAR NOT NULL,   -- The prepared map, in the project's `cache` folder.
    place VARCHAR,                 -- The place that it was downloaded for, if any.
    edges BIGINT NOT NULL,         -- The rows that it gives to `edges`.
    road_km DOUBLE NOT NULL,       -- The length of its roads.
    banned_turns BIGINT NOT NULL   -- The turns that its restrictions and barriers forbid to some mode.
);
