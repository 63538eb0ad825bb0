-- A piece of the land around the pois of ships, for drawing. The coastline is © OpenStreetMap contributors (ODbL), unless `ships.land` is set.
CREATE TABLE coast (
    geometry BLOB NOT NULL  -- A polygon, in detail near the pois and coarse elsewhere. It may cross itself.
);
