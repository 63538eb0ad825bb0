-- A person, vehicle or ship that has fixes, with its days in `coverage` summed up.
CREATE TABLE subjects (
    subject VARCHAR NOT NULL,          -- The id, as the files give it.
    health VARCHAR NOT NULL,           -- `frozen` or `shared_id` if half its fixes or more are on such days, else `ok`.
    started_at TIMESTAMPTZ NOT NULL,   -- Its first fix.
    finished_at TIMESTAMPTZ NOT NULL,  -- Its last fix.
    fixes BIGINT NOT NULL,             -- How many fixes it has.
    observed_s DOUBLE NOT NULL,        -- The time between its fixes, less the silences.
    days BIGINT NOT NULL,              -- How many local days have a fix.
    frozen_days BIGINT NOT NULL,       -- On how many the receiver was stuck at one position.
    shared_id_days BIGINT NOT NULL     -- On how many two receivers reported under this id.
);
