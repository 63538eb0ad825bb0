-- A run of the pipeline.
CREATE TABLE runs (
    run_id INTEGER NOT NULL,           -- The run's number, counted from 1. A killed run's number is skipped.
    started_at TIMESTAMPTZ NOT NULL,   -- When it began.
    finished_at TIMESTAMPTZ NOT NULL,  -- When it ended.
    status VARCHAR NOT NULL,           -- `published`; `checked`, for a quality report alone; or `failed`.
    settings VARCHAR NOT NULL,         -- Every setting that it ran with, as JSON.
    code VARCHAR NOT NULL,             -- The version of tripmill that ran.
    error VARCHAR                      -- Why it failed.
);
