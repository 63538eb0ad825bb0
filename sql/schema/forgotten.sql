-- A subject that was forgotten, and is never ingested again.
CREATE TABLE forgotten (
    digest VARCHAR NOT NULL  -- The SHA-256 of its id, in hex.
);
