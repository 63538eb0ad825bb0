-- A diary record that is kept but does not count. It returns to `raw_diary` if the cause goes.
CREATE TABLE retained_diary (
    delivery_id BIGINT NOT NULL,  -- The delivery in `files` that brought it.
    file VARCHAR NOT NULL,        -- The file that it was read from.
    line BIGINT NOT NULL,         -- Its line or sheet row.
    subject VARCHAR,              -- The person who kept the diary.
    started_at TIMESTAMPTZ,       -- When the leg or stay began.
    finished_at TIMESTAMPTZ,      -- When it ended.
    mode VARCHAR,                 -- walk, bike, bus, car, rail, air or other; null for a stay, or a word that is not known.
    reported_mode VARCHAR,        -- The diary's own word for the mode.
    purpose VARCHAR,              -- The diary's own word for the purpose or activity.
    kind VARCHAR NOT NULL,        -- leg or stay.
    lat DOUBLE,                   -- Degrees north of the place, WGS 84, where given.
    lon DOUBLE,                   -- Degrees east of the place, WGS 84, where given.
    problem VARCHAR,              -- Why the record is unusable, such as bad_time. Without one, subject and both times are there.
    replaced_by BIGINT            -- The delivery that replaces it. Null where its own delivery is out of use.
);
