-- Every driver who has a judged ride.
FROM driver_rates
