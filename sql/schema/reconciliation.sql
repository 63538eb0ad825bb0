-- A tracked trip beside the reported trip that it corresponds to, or either alone. Only for people with a diary.
CREATE TABLE reconciliation (
    subject VARCHAR NOT NULL,       -- The person.
    outcome VARCHAR NOT NULL,       -- `matched`; `split` (GPS has several trips for one reported); `merged` (GPS has one for several); `gps_only`; `diary_only_logger_on`; `diary_only_logger_off`; or `no_diary` where nothing was reported on that day.
    trip_id VARCHAR,                -- The tracked trip.
    gps_started_at TIMESTAMPTZ,     -- Its departure.
    gps_finished_at TIMESTAMPTZ,    -- Its arrival.
    gps_mode VARCHAR,               -- Its main mode.
    distance_m DOUBLE,              -- Its length.
    diary_started_at TIMESTAMPTZ,   -- The start of the reported trip, which is a chain of the diary's legs.
    diary_finished_at TIMESTAMPTZ,  -- Its end.
    diary_mode VARCHAR,             -- The mode of its longest ride, or `walk`.
    purpose VARCHAR,                -- The last purpose reported for it.
    is_counted BOOLEAN NOT NULL     -- Whether it enters `reporting_rates`: not `no_diary`, and not on an excluded day.
);
