-- How often a vehicle with a judged trip makes detours. Rank by `rate_low`, which few trips cannot raise.
CREATE TABLE vehicle_rates (
    subject VARCHAR NOT NULL,   -- The vehicle.
    trips INTEGER NOT NULL,     -- Its trips that were considered.
    judged INTEGER NOT NULL,    -- Those that could be judged.
    detours INTEGER NOT NULL,   -- Those that are cases.
    rate DOUBLE NOT NULL,       -- `detours` over `judged`.
    rate_low DOUBLE NOT NULL,   -- The lower end of the rate's 95% Wilson interval, corrected for continuity.
    rate_high DOUBLE NOT NULL,  -- The upper end.
    excess_m DOUBLE NOT NULL    -- The excess metres of its cases together.
);
