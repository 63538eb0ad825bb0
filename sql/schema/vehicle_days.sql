-- A vehicle's local day on which its receiver was healthy.
CREATE TABLE vehicle_days (
    subject VARCHAR NOT NULL,      -- The vehicle.
    day DATE NOT NULL,             -- The local date.
    fares INTEGER NOT NULL,        -- The whole fares that began: trips that are `paid`, or `given` and not vacant.
    pick_ups INTEGER NOT NULL,     -- Those, and the fares that were seen to begin but are `cut` or `meter_stuck`.
    takings DOUBLE NOT NULL,       -- What the whole fares come to, by their tracks' lengths and the settings in `tariff`.
    occupied_m DOUBLE NOT NULL,    -- The distance with a fare, from fix to fix. A step on which the meter changed is halved.
    vacant_m DOUBLE NOT NULL,      -- The distance with none: the empty running.
    unknown_m DOUBLE NOT NULL,     -- The distance on which the meter said nothing, or was stuck.
    occupied_s DOUBLE NOT NULL,    -- The time with a fare.
    vacant_s DOUBLE NOT NULL,      -- The time with none. A silence outside a trip counts nowhere.
    unknown_s DOUBLE NOT NULL,     -- The time in which the meter said nothing, or was stuck.
    parked_s DOUBLE NOT NULL,      -- How much of the vacant and unknown time lay in stops of `fleet.parked_s` or more.
    in_use_s DOUBLE NOT NULL,      -- The three times together, less `parked_s`.
    empty_share DOUBLE,            -- `vacant_m` over `vacant_m` plus `occupied_m`.
    occupied_share DOUBLE,         -- `occupied_s` over `in_use_s`. Null if the meter said nothing.
    judged INTEGER NOT NULL,       -- The trips that began and were judged for a detour.
    detours INTEGER NOT NULL,      -- Those that count as detours, as in `vehicle_rates`.
    multi_stops INTEGER NOT NULL   -- The `multi_stop` rides on which no reviewer has decided.
);
