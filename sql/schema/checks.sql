-- The result of one check in one run. Earlier runs' results stay, and so do those of a run that failed.
CREATE TABLE checks (
    run_id INTEGER NOT NULL,       -- The run that made the check.
    stage VARCHAR NOT NULL,        -- The stage that made it.
    name VARCHAR NOT NULL,         -- A short name that stays the same from run to run.
    description VARCHAR NOT NULL,  -- What should be true, in plain words.
    table_name VARCHAR NOT NULL,   -- The table that was checked.
    severity VARCHAR NOT NULL,     -- What a failure does: `warning` nothing, `quarantine` sets files aside, `error` stops the run.
    passed BOOLEAN NOT NULL,       -- Whether it was true.
    checked BIGINT,                -- How many rows were looked at, where they can be counted.
    failed BIGINT,                 -- How many of them broke the rule.
    advice VARCHAR                 -- For a check that failed: what was found, the likely cause, and what to do.
);
