-- A delivery: one reading of one version of a file or archive member. Every readable delivery is kept.
CREATE TABLE files (
    delivery_id BIGINT NOT NULL,      -- Made from the file's name, content and revision.
    file VARCHAR NOT NULL,            -- The path where the file was last seen; an archive member follows its archive.
    revision INTEGER NOT NULL,        -- 1 for the file's first version, and higher for each later one.
    role VARCHAR NOT NULL,            -- gps or diary.
    format VARCHAR,                   -- What the file was recognised as, such as delimited or gpx.
    records BIGINT NOT NULL,          -- The records read from it; 0 if it is unreadable.
    problem VARCHAR,                  -- Why the file is unreadable, and what to change.
    stamp VARCHAR NOT NULL,           -- Its size and times of change, or its archive's, by which a later run passes over it unread.
    checksum VARCHAR NOT NULL,        -- The size and CRC-32 of its content.
    relative_path VARCHAR,            -- The path from the project, which stays the same when both are moved together.
    arrived_run INTEGER NOT NULL,     -- The run that first read this version.
    arrived_at TIMESTAMPTZ NOT NULL,  -- When that run began.
    reading_keys VARCHAR NOT NULL,    -- A digest of each set of `input` settings that gave these records.
    settings_used VARCHAR NOT NULL,   -- The time zone, date order and coordinate system that its values depend on, as JSON.
    is_present BOOLEAN NOT NULL,      -- Whether this version still lies under the input paths.
    is_chosen BOOLEAN NOT NULL,       -- False if the version was also read under other settings, and that reading is in use.
    is_withdrawn BOOLEAN NOT NULL     -- Whether `tripmill withdraw` took its records out.
);
