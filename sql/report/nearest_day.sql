-- The subject's day that lies nearest to a date.
FROM coverage WHERE subject = $subject ORDER BY abs(day - $day), day LIMIT 1
