-- An hour of the local clock in which a vehicle was heard. `vehicle_days` and `fleet_hours` are sums of these rows.
CREATE TABLE vehicle_hours (
    subject VARCHAR NOT NULL,          -- The vehicle.
    started_at TIMESTAMPTZ NOT NULL,   -- Its first fix of the hour.
    finished_at TIMESTAMPTZ NOT NULL,  -- Its last.
    day DATE NOT NULL,                 -- The local date.
    hour INTEGER NOT NULL,             -- The local hour, from 0 to 23.
    fares INTEGER NOT NULL,            -- As in `vehicle_days`.
    pick_ups INTEGER NOT NULL,         -- As in `vehicle_days`.
    cents BIGINT NOT NULL,             -- The takings, in hundredths.
    occupied_m BIGINT NOT NULL,        -- As in `vehicle_days`.
    vacant_m BIGINT NOT NULL,          -- As in `vehicle_days`.
    unknown_m BIGINT NOT NULL,         -- As in `vehicle_days`.
    occupied_s BIGINT NOT NULL,        -- As in `vehicle_days`.
    vacant_s BIGINT NOT NULL,          -- As in `vehicle_days`.
    unknown_s BIGINT NOT NULL,         -- As in `vehicle_days`.
    parked_s BIGINT NOT NULL,          -- As in `vehicle_days`.
    judged INTEGER NOT NULL,           -- As in `vehicle_days`.
    detours INTEGER NOT NULL,          -- As in `vehicle_days`.
    multi_stops INTEGER NOT NULL       -- As in `vehicle_days`.
);
