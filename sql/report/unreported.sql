-- The share of tracked trips that the diaries lack.
FROM reporting_rates WHERE missing_from = 'diary' AND mode = 'all'
