-- A ship's stay at one port, from its anchorage or its first berth, through any shifts, until it sails.
CREATE TABLE calls (
    subject VARCHAR NOT NULL,          -- The ship.
    call_id VARCHAR NOT NULL,          -- Made from the subject and the start, so it is the same in every run.
    poi_id VARCHAR NOT NULL,           -- The port.
    started_at TIMESTAMPTZ NOT NULL,   -- The arrival at the first anchorage or berth.
    finished_at TIMESTAMPTZ NOT NULL,  -- The departure from the last.
    duration_s DOUBLE NOT NULL,        -- The time from one to the other. Unless the call is `complete`, the real time was longer.
    stops INTEGER NOT NULL,            -- The stops that it is made of; 0 for a turnaround that is too brief for a stop.
    status VARCHAR NOT NULL,           -- `complete`; or the data lacks its start (`start_unseen`), its end (`unfinished`) or both (`partial`).
    wait_s DOUBLE NOT NULL,            -- The time at anchor before its last berth; with no berth, all its time at anchor.
    berth_s DOUBLE NOT NULL,           -- The time at berths.
    anchor_s DOUBLE NOT NULL,          -- All the time at anchor, which includes any after the last berth.
    port_name VARCHAR,                 -- The name of the port, if it has one.
    ship_type VARCHAR                  -- The ship's type in `subjects`, if it has one.
);
