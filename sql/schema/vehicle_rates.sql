-- How often a vehicle with a judged trip makes detours. Rank by `rate_low`, which few trips cannot raise.
CREATE TABLE vehicle_rates (
    subject VARCHAR NOT NULL,      -- The vehicle.
    trips INTEGER NOT NULL,        -- Its trips that were considered.
    judged INTEGER NOT NULL,       -- Those that could be judged, or that a reviewer found to be detours.
    detours INTEGER NOT NULL,      -- Those that a reviewer found to be detours, and the cases that none has cleared.
    rate DOUBLE NOT NULL,          -- `detours` over `judged`.
    rate_low DOUBLE NOT NULL,      -- The lower end of the rate's 95% Wilson interval, corrected for continuity.
    rate_high DOUBLE NOT NULL,     -- The upper end.
    excess_m DOUBLE NOT NULL,      -- The excess metres of its detours together.
    excess_fare DOUBLE NOT NULL,   -- What they added to the fares.
    upheld INTEGER NOT NULL,       -- Its trips with the verdict `detour`.
    cleared INTEGER NOT NULL,      -- Its cases with the verdict `honest`.
    multi_stops INTEGER NOT NULL   -- Its `multi_stop` rides on which no reviewer has decided.
);
