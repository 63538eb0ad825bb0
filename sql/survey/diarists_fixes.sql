-- The fixes of the people who kept a diary, on the days when their receivers were healthy.
SELECT subject, time, lat, lon, accuracy_m, is_frozen
FROM fixes
SEMI JOIN diary USING (subject)
ANTI JOIN (SELECT subject, day FROM coverage WHERE health != 'ok') USING (subject, day)
ORDER BY subject, time
