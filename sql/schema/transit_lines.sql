-- A route or a track of public transport, or a part of a motorway. They are evidence on modes and transfers.
CREATE TABLE transit_lines (
    mode VARCHAR NOT NULL,  -- bus, tram, metro, train, rail (any of the last three), ferry or motorway.
    name VARCHAR,           -- The line's name or number. A bare track has none.
    geometry BLOB NOT NULL  -- A line, or several.
);
