-- One subject's row of `subjects`, which is empty but for its id if the subject has only a diary.
FROM (SELECT subject FROM subjects WHERE subject = $subject UNION SELECT subject FROM diary WHERE subject = $subject)
LEFT JOIN subjects USING (subject)
