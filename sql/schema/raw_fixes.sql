-- A GPS record as parsed, unless a later delivery has replaced it. A value that did not parse is null.
-- sparse: trip, occupied, accuracy_m, speed_mps, hdop, satellites, driver, nav_status, visit_started_at
-- sparse: ship_name, ship_type, imo, length_m, draught_m
CREATE TABLE raw_fixes (
    delivery_id BIGINT NOT NULL,  -- The delivery in `files` that brought it.
    file VARCHAR NOT NULL,        -- The file that it was read from.
    line BIGINT NOT NULL,         -- Its line or sheet row; in GPX, JSON, Parquet and layers, its number among the records.
    subject VARCHAR,              -- The person, vehicle or ship.
    time TIMESTAMPTZ,             -- When the position was taken.
    lat DOUBLE,                   -- Degrees north, WGS 84.
    lon DOUBLE,                   -- Degrees east, WGS 84.
    trip VARCHAR,                 -- The file's own trip label, where it has one.
    occupied BOOLEAN,             -- Whether the taxi had a fare, where known.
    accuracy_m FLOAT,             -- The receiver's own estimate of its error.
    speed_mps FLOAT,              -- The speed that the receiver reported, where its unit is known.
    hdop FLOAT,                   -- Horizontal dilution of precision, as written.
    satellites INTEGER,           -- Satellites used, as written.
    driver VARCHAR,               -- Who was driving, where the file says.
    nav_status VARCHAR,           -- A ship's own status: `moored`, `at_anchor`, `under_way` or `other`.
    visit_started_at TIMESTAMPTZ,  -- The start of the visit that holds it, where its file states visits, as Google's do.
    ship_name VARCHAR,            -- The name that a ship reported.
    ship_type VARCHAR,            -- Its type, such as `cargo`, `tanker`, `passenger`, `fishing` or `tug`.
    imo VARCHAR,                  -- Its IMO number.
    length_m FLOAT,               -- Its length.
    draught_m FLOAT,              -- Its draught.
    problem VARCHAR               -- Why the record is no fix, such as bad_time or no_fix. Without one, subject, time, lat and lon are all there.
);
