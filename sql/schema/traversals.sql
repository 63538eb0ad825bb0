-- A passage over one directed road edge.
CREATE TABLE traversals (
    subject VARCHAR NOT NULL,         -- The person or vehicle.
    trip_id VARCHAR NOT NULL,         -- The trip.
    mode VARCHAR NOT NULL,            -- The mode that it was matched in.
    piece INTEGER NOT NULL,           -- The route of that trip.
    sequence INTEGER NOT NULL,        -- The place of the traversal in its trip, from 0.
    edge_id BIGINT NOT NULL,          -- The edge, in `edges`.
    way_id BIGINT,                    -- The OSM way that the edge is part of.
    entered_at TIMESTAMPTZ NOT NULL,  -- When the passage began, by distance between the fixes before and after.
    left_at TIMESTAMPTZ NOT NULL,     -- When it ended.
    offset_m DOUBLE NOT NULL,         -- How far along the edge it began.
    length_m DOUBLE NOT NULL,         -- The distance driven on the edge.
    partial BOOLEAN NOT NULL,         -- Whether only part of the edge was seen driven: at a route's end or a U-turn.
    wrong_way BOOLEAN NOT NULL        -- Whether the passage runs against a one-way rule for its mode.
);
