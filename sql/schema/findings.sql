-- A problem with the project as it stands. It stays here until its cause goes.
CREATE TABLE findings (
    stage VARCHAR NOT NULL,     -- The stage that found it.
    name VARCHAR NOT NULL,      -- The kind of problem: the name of its check in `checks`.
    severity VARCHAR NOT NULL,  -- `warning`; or `quarantine`, where a whole file is left out.
    title VARCHAR NOT NULL,     -- The kind of problem in a few words.
    advice VARCHAR NOT NULL,    -- What was found, the likely cause, and what to do.
    subject VARCHAR,            -- The person, vehicle or ship concerned, if any.
    day DATE,                   -- The day concerned, if any.
    file VARCHAR,               -- The file concerned, if any.
    line BIGINT                 -- The line of that file, or the first of several.
);
