-- The diaries' words for a mode that map to none of ours, the commonest first.
SELECT reported_mode, count(*) AS legs
FROM diary
WHERE kind = 'leg' AND mode IS NULL AND reported_mode IS NOT NULL
GROUP BY reported_mode
ORDER BY legs DESC, reported_mode;
