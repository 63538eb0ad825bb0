-- A name and a value in each row: the days by status, the headline rate and shares, and how diaries and tracks agree.
SELECT 'valid_days', count(*) FROM days WHERE is_valid
UNION ALL SELECT 'days_' || status, count(*) FROM days GROUP BY status
UNION ALL SELECT 'trips_per_day', per_day FROM trip_rates WHERE scope = 'everyday' AND measure = 'trips'
UNION ALL SELECT 'share_' || mode, share FROM mode_shares WHERE scope = 'everyday' AND basis = 'trips'
-- A trip that answers to several of the other source has several rows, and counts once.
UNION ALL
    SELECT outcome, count(DISTINCT (subject, if(outcome = 'split', diary_started_at, coalesce(gps_started_at, diary_started_at))))
    FROM reconciliation WHERE is_counted GROUP BY outcome
UNION ALL SELECT 'tours', count(*) FROM tours
UNION ALL SELECT 'missing_from_' || missing_from, rate FROM reporting_rates WHERE mode = 'all'
ORDER BY ALL
