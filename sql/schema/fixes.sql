-- An accepted position.
-- sparse: trip, occupied, accuracy_m, speed_mps, driver, nav_status, visit_started_at, is_frozen
CREATE TABLE fixes (
    subject VARCHAR NOT NULL,   -- The person, vehicle or ship.
    time TIMESTAMPTZ NOT NULL,  -- When the position was taken.
    lat DOUBLE NOT NULL,        -- Degrees north, WGS 84.
    lon DOUBLE NOT NULL,        -- Degrees east, WGS 84.
    day DATE NOT NULL,          -- The local date at that position.
    trip VARCHAR,               -- The file's own trip label, where it has one.
    occupied BOOLEAN,           -- Whether the taxi had a fare, where known.
    accuracy_m FLOAT,           -- The receiver's own estimate of its error.
    speed_mps FLOAT,            -- The speed that the receiver reported.
    driver VARCHAR,             -- Who was driving, where the file says.
    nav_status VARCHAR,         -- A ship's own status: `moored`, `at_anchor`, `under_way` or `other`.
    visit_started_at TIMESTAMPTZ,  -- The start of the visit that holds it, where its file states visits, as Google's do.
    is_frozen BOOLEAN           -- True if the receiver was stuck at one position while it reported moving, and else null. Later stages treat that time as untracked.
);
