-- The vehicles that have a detour, by the lower end of the interval of their rate.
FROM vehicle_rates WHERE detours > 0 ORDER BY rate_low DESC, excess_m DESC, subject LIMIT $most
