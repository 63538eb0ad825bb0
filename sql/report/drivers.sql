-- The drivers who have a detour, by the lower end of the interval of their rate.
FROM driver_rates WHERE detours > 0 ORDER BY rate_low DESC, excess_m DESC, driver LIMIT $most
