-- What one run did at one stage.
CREATE TABLE stages (
    run_id INTEGER NOT NULL,    -- The run.
    position INTEGER NOT NULL,  -- The stage's place in the flow.
    stage VARCHAR NOT NULL,     -- The stage.
    outcome VARCHAR NOT NULL,   -- `computed` whole, `updated` where its input changed, `reused`, or `skipped`.
    note VARCHAR,               -- Why it was skipped, or which model it used.
    key VARCHAR NOT NULL        -- A digest of its version, settings and files. A new key computes it whole.
);
