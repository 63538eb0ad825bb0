-- A cell of the grid that belongs to a poi on land. A night places its new stops and trips by these.
CREATE TABLE poi_cells (
    cell BIGINT NOT NULL,      -- Its number in the grid of `pois.cell_m`.
    evidence DOUBLE NOT NULL,  -- Its evidence. Where the dilated cells of two pois overlap, the one with more wins.
    poi_id VARCHAR NOT NULL    -- The place.
);
