-- Fill a fresh warehouse with the present raw records of everyone but one subject, as if the next run had read them.
-- A delivery that names nobody else goes whole: its file's name, or an unparsed record, may give the subject away.
SET VARIABLE next_run = (SELECT max(run_id) + 1 FROM old.main.runs);

CREATE TEMP TABLE theirs AS
SELECT file
FROM (SELECT file, subject FROM old.history.raw_fixes UNION SELECT file, subject FROM old.history.raw_diary)
GROUP BY file
HAVING bool_and(subject = $subject);

INSERT INTO history.files
SELECT *, getvariable('next_run'), NULL FROM old.main.files ANTI JOIN theirs USING (file);

INSERT INTO history.raw_fixes
SELECT *, getvariable('next_run'), NULL FROM old.main.raw_fixes ANTI JOIN theirs USING (file)
WHERE subject IS DISTINCT FROM $subject;

INSERT INTO history.raw_diary
SELECT *, getvariable('next_run'), NULL FROM old.main.raw_diary ANTI JOIN theirs USING (file)
WHERE subject IS DISTINCT FROM $subject;

INSERT INTO history.forgotten
SELECT digest, getvariable('next_run'), NULL FROM (FROM old.main.forgotten UNION SELECT sha256($subject));

DROP TABLE theirs;
DETACH old
