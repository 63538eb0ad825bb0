-- The vehicles whose rate of detours is most surely high.
FROM vehicle_rates WHERE detours > 0 ORDER BY rate_low DESC, excess_m DESC, subject LIMIT $most
