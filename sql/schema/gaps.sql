-- Untracked time: a silence that is neither a stop nor plausibly travel. The time that a receiver was frozen counts as a silence.
CREATE TABLE gaps (
    subject VARCHAR NOT NULL,          -- The person, vehicle or ship.
    started_at TIMESTAMPTZ NOT NULL,   -- When the track was lost.
    finished_at TIMESTAMPTZ NOT NULL,  -- When it was found again.
    distance_m DOUBLE NOT NULL         -- In a straight line, between the fixes before and after.
);
