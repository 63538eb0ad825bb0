-- A figure of a run. Each stage has `seconds`, and `rows` for the rows that it computed.
CREATE TABLE metrics (
    run_id INTEGER NOT NULL,  -- The run.
    stage VARCHAR NOT NULL,   -- The stage that measured it.
    name VARCHAR NOT NULL,    -- What was measured.
    value DOUBLE              -- The figure.
);
