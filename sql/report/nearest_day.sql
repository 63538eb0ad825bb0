-- The subject's day with fixes that lies nearest to a date, if any, and whether the subject has a diary.
SELECT
    (SELECT day FROM coverage WHERE subject = $subject ORDER BY abs(day - $day), day LIMIT 1) AS day,
    EXISTS (FROM diary WHERE subject = $subject) AS has_diary
