-- How often a driver with a judged trip makes detours, in any vehicle. It is empty unless the files name drivers.
CREATE TABLE driver_rates (
    driver VARCHAR NOT NULL,       -- The driver.
    vehicles INTEGER NOT NULL,     -- How many vehicles they drove.
    trips INTEGER NOT NULL,        -- Their trips that were considered.
    judged INTEGER NOT NULL,       -- Those that could be judged, or that a reviewer found to be detours.
    detours INTEGER NOT NULL,      -- Those that a reviewer found to be detours, and the cases that none has cleared.
    rate DOUBLE NOT NULL,          -- `detours` over `judged`.
    rate_low DOUBLE NOT NULL,      -- The lower end of the rate's 95% Wilson interval, corrected for continuity.
    rate_high DOUBLE NOT NULL,     -- The upper end.
    excess_m DOUBLE NOT NULL,      -- The excess metres of their detours together.
    excess_fare DOUBLE NOT NULL,   -- What those added to the fares.
    upheld INTEGER NOT NULL,       -- Their trips with the verdict `detour`.
    cleared INTEGER NOT NULL,      -- Their cases with the verdict `honest`.
    multi_stops INTEGER NOT NULL   -- Their `multi_stop` rides on which no reviewer has decided.
);
