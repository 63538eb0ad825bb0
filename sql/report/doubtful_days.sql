-- The $most days to look at first. Valid days lead, since only they reach the totals.
SELECT subject, day, doubt, string_split(doubt_reasons, ', ') AS reasons
FROM days
WHERE doubt_reasons IS NOT NULL
ORDER BY is_valid DESC, doubt DESC, subject, day
LIMIT $most
