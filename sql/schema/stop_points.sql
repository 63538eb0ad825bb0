-- A subject's slow fixes in one cell of the grid on one day. Pois are found from these when `pois.evidence` reads fixes.
CREATE TABLE stop_points (
    subject VARCHAR NOT NULL,   -- The person, vehicle or ship.
    day DATE NOT NULL,          -- The local date.
    time TIMESTAMPTZ NOT NULL,  -- The first of them.
    lat DOUBLE NOT NULL,        -- Their mean, in degrees north.
    lon DOUBLE NOT NULL,        -- Their mean, in degrees east.
    amount DOUBLE NOT NULL      -- The seconds spent lying still; or, for `slow_fixes`, how many fixes there are.
);
