-- A named place on the map, such as a shop, a school, a station or a park. Only an OSM file has them.
CREATE TABLE features (
    name VARCHAR NOT NULL,  -- Its name, in the local language.
    kind VARCHAR NOT NULL,  -- OSM's word for it, such as `supermarket`.
    purpose VARCHAR,        -- What one goes there for, if its kind tells: `shop`, `eat`, `education`, `health`, `errand`, `leisure`, `worship`, `lodging` or `transport`.
    geometry BLOB NOT NULL  -- A point or an area.
);
