-- A delivery: one reading of one file or archive member. A file that changes is delivered again.
CREATE TABLE files (
    delivery_id BIGINT NOT NULL,  -- Made from the file's name, content and revision.
    file VARCHAR NOT NULL,        -- The path, from the project if it lies inside; an archive member follows its archive.
    revision INTEGER NOT NULL,    -- 1 for the file's first delivery, and higher for each later one.
    role VARCHAR NOT NULL,        -- gps or diary.
    format VARCHAR,               -- What the file was recognised as, such as delimited or gpx.
    records BIGINT NOT NULL,      -- The records read from it; 0 if it is unreadable.
    problem VARCHAR,              -- Why the file is unreadable, and what to change.
    stamp VARCHAR NOT NULL,       -- Its size and time of change, by which a later run passes over it unread.
    checksum VARCHAR NOT NULL     -- The size and CRC-32 of its content.
);
