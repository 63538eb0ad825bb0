-- A subject's local day that has fixes: how well it was observed, and whether it can be trusted.
CREATE TABLE coverage (
    subject VARCHAR NOT NULL,           -- The person, vehicle or ship.
    day DATE NOT NULL,                  -- The local date, as in `fixes`.
    started_at TIMESTAMPTZ NOT NULL,    -- The day's first fix.
    finished_at TIMESTAMPTZ NOT NULL,   -- The day's last fix.
    fixes BIGINT NOT NULL,              -- How many fixes it has.
    observed_s DOUBLE NOT NULL,         -- The time between its fixes, less the silences and the time that the receiver was frozen.
    silences BIGINT NOT NULL,           -- How often two fixes are more than `clean.silence_s` apart.
    longest_silence_s DOUBLE NOT NULL,  -- The longest of those silences, or 0.
    interval_s DOUBLE,                  -- The typical time from one fix to the next. Null for a single fix.
    swaps BIGINT NOT NULL,              -- How often the records changed over between two tracks that are far apart.
    fingerprint BIGINT NOT NULL,        -- The least hash of a fix. Copies of one track have the same.
    health VARCHAR NOT NULL,            -- `ok`, `frozen` or `shared_id`. Later stages use only days that are `ok`.
    frozen_s DOUBLE                     -- The time covered by its fixes that are marked `is_frozen`.
);
