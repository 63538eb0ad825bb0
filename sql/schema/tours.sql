-- A chain of the trip file's trips from home back to home.
CREATE TABLE tours (
    subject VARCHAR NOT NULL,          -- The person.
    tour_id VARCHAR NOT NULL,          -- Made from the subject and the start, so it is the same in every run.
    day DATE NOT NULL,                 -- The travel day on which it began.
    weight DOUBLE NOT NULL,            -- The weight of that day.
    started_at TIMESTAMPTZ NOT NULL,   -- The departure from home.
    finished_at TIMESTAMPTZ NOT NULL,  -- The return.
    trips INTEGER NOT NULL,            -- Its rows in `survey_trips`. A tour of one trip is a loop with no stop.
    distance_m DOUBLE NOT NULL,        -- Their length.
    travel_s DOUBLE NOT NULL,          -- Their duration.
    purpose VARCHAR,                   -- `work` if it has a stop with that purpose, or else the purpose of its longest stop, where known.
    main_mode VARCHAR                  -- The rule in `modes.main_mode`, applied to all its legs.
);
