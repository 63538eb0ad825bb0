-- The files from which a subject's records were ever read.
SELECT file FROM history.raw_fixes WHERE subject = $subject
UNION
SELECT file FROM history.raw_diary WHERE subject = $subject
ORDER BY file
