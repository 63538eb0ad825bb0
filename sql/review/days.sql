-- The people's days, each with the number of published corrections that touch it. $which narrows them.
SELECT
    subject, day, doubt, doubt_reasons, status, trips,
    nullif((
        SELECT count(*)
        FROM corrections
        WHERE corrections.subject = days.subject
            AND coalesce(corrections.day = days.day, corrections.started_at BETWEEN days.started_at AND days.finished_at)
    ), 0) AS corrections
FROM days
WHERE CASE $which WHEN 'valid' THEN is_valid WHEN 'tracked' THEN status <> 'no_data' ELSE true END
