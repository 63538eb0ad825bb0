-- The file may still name someone who was forgotten.
FROM written WHERE sha256(subject) NOT IN (SELECT digest FROM forgotten)
