-- The diaries' legs whose word for a mode maps to none of ours.
SELECT subject, reported_mode
FROM diary
WHERE kind = 'leg' AND mode IS NULL AND reported_mode IS NOT NULL
ORDER BY reported_mode, subject;
