-- A time that a subject spent in one place. A wait between two legs is a stop too, marked as a transfer.
CREATE TABLE stops (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    stop_id VARCHAR NOT NULL,          -- Made from the subject and the start, so it is the same in every run.
    started_at TIMESTAMPTZ NOT NULL,   -- The arrival.
    finished_at TIMESTAMPTZ NOT NULL,  -- The departure. After a silence it is inferred, and may lie between two fixes.
    lat DOUBLE NOT NULL,               -- The centre, in degrees north.
    lon DOUBLE NOT NULL,               -- The centre, in degrees east.
    radius_m DOUBLE NOT NULL,          -- From the centre to the farthest fix of the stop.
    observed_s DOUBLE NOT NULL,        -- The time covered by fixes. The rest of the stop is inferred from silences.
    is_transfer BOOLEAN NOT NULL,      -- Whether this is a wait inside a trip rather than an activity.
    status VARCHAR NOT NULL,           -- `complete`; or the data lacks its start (`start_unseen`), its end (`unfinished`) or both (`partial`).
    is_added BOOLEAN NOT NULL          -- Whether it comes from the analyst's corrections rather than from the fixes.
);
