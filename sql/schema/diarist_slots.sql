-- Five minutes in which someone who keeps a diary has a fix. Diaries are set beside these rows, and not the fixes.
CREATE TABLE diarist_slots (
    subject VARCHAR NOT NULL,    -- The person.
    day DATE NOT NULL,           -- The local date, as in `fixes`.
    time TIMESTAMPTZ NOT NULL,   -- The start of the slot.
    minutes INTEGER NOT NULL,    -- A bit for each of its minutes that has a fix which is not frozen; the first is 1.
    has_moved BOOLEAN NOT NULL   -- Whether its fixes spread over about 200 m or more.
);
