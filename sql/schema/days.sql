-- A person's travel day, from their first with a fix to their last: how complete it is, and what they did.
CREATE TABLE days (
    subject VARCHAR NOT NULL,              -- The person.
    day DATE NOT NULL,                     -- The local date on which it begins.
    started_at TIMESTAMPTZ NOT NULL,       -- Midnight where the person was, or the hour `survey.day_start_h`.
    finished_at TIMESTAMPTZ NOT NULL,      -- The start of the next day.
    observed_s DOUBLE NOT NULL,            -- The time covered by fixes, as in `coverage`.
    stopped_s DOUBLE NOT NULL,             -- The time in stops, observed or inferred.
    travelling_s DOUBLE NOT NULL,          -- The time in trips, less the stops inside them.
    untracked_s DOUBLE NOT NULL,           -- The rest of the day.
    trips INTEGER NOT NULL,                -- The everyday trips that began on this day and count in the totals.
    long_distance_trips INTEGER NOT NULL,  -- The flights and other long-distance trips that began on it.
    status VARCHAR NOT NULL,               -- A valid day is `travelled`, `stayed_home` or `stayed_put` (elsewhere, or home is unknown). Others are `incomplete`, `unseen_journey` (the person moved far while untracked), `no_data`, `faulty` (by `coverage.health`) or `excluded` by the analyst.
    inferred_status VARCHAR NOT NULL,      -- The status before any exclusion.
    is_valid BOOLEAN NOT NULL,             -- Whether the day counts in the headline tables.
    weight DOUBLE NOT NULL,                -- The person's weight over their number of valid days; 0 if the day is not valid.
    doubt DOUBLE,                          -- From 0 to 1: how likely the day's trips are to be wrong or missing. Look at the highest first.
    doubt_reasons VARCHAR                  -- The signs behind it, with the weightiest first, such as `unsure_mode, brief_stop`.
);
