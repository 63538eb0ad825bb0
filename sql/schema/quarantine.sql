-- A delivery of a file that could not be read, or that the gate refused. None of its records is used.
CREATE TABLE quarantine (
    delivery_id BIGINT NOT NULL,   -- The delivery, as in `files`.
    file VARCHAR NOT NULL,         -- The file, or the archive and its member.
    records BIGINT NOT NULL,       -- How many records it held. They are in `rejects`.
    reason VARCHAR NOT NULL        -- What is wrong, and what to change.
);
