-- Everyday travel for each valid person-day.
FROM trip_rates WHERE scope = 'everyday'
