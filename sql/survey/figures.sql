-- A name and a value in each row: the days by status, the headline rate and shares, and how diaries and tracks agree.
SELECT 'valid_days', count(*) FROM days WHERE is_valid
UNION ALL SELECT 'days_' || status, count(*) FROM days GROUP BY status
UNION ALL SELECT 'trips_per_day', per_day FROM trip_rates WHERE scope = 'everyday' AND measure = 'trips'
UNION ALL SELECT 'share_' || mode, share FROM mode_shares WHERE scope = 'everyday' AND basis = 'trips'
UNION ALL SELECT outcome, count(*) FROM reconciliation WHERE is_counted GROUP BY outcome
UNION ALL SELECT 'missing_from_' || missing_from, rate FROM reporting_rates WHERE mode = 'all'
ORDER BY ALL
