-- A record that was not accepted. Every row of `raw_fixes` and `raw_diary` is here, or in `fixes` or `diary`.
CREATE TABLE rejects (
    delivery_id BIGINT NOT NULL,   -- The delivery, as in `files`.
    file VARCHAR NOT NULL,         -- The file, or the archive and its member.
    line BIGINT NOT NULL,          -- The record's place in that file.
    role VARCHAR NOT NULL,         -- `gps` or `diary`.
    subject VARCHAR,               -- The person, vehicle or ship, if the record names one.
    time TIMESTAMPTZ,              -- The record's time, or the start of a diary row, if it has one.
    reason VARCHAR NOT NULL        -- One word for why, such as `repeat` or `spike`. The page on quality lists them.
);
