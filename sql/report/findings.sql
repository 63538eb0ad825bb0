-- The findings that stand, in kinds: new ones first, then the gravest. Each kind lists its first $most findings.
-- A finding is new if the last published run before this one had none of its name about the same thing.
WITH before AS (
    SELECT name, subject, day, file, line
    FROM history.findings, (SELECT max(run_id) AS run FROM runs WHERE status = 'published' AND run_id < $run)
    WHERE added_run <= run AND (retired_run IS NULL OR retired_run > run)
),

marked AS (
    SELECT findings.*, NOT EXISTS (
        FROM before
        WHERE before.name = findings.name
            AND before.subject IS NOT DISTINCT FROM findings.subject
            AND before.day IS NOT DISTINCT FROM findings.day
            AND before.file IS NOT DISTINCT FROM findings.file
            AND before.line IS NOT DISTINCT FROM findings.line
    ) AS is_new
    FROM findings
)

SELECT
    name,
    title,
    severity,
    is_new,
    count(*) AS findings,
    count(DISTINCT subject) AS subjects,
    count(DISTINCT (subject, day)) FILTER (day IS NOT NULL) AS days,
    count(DISTINCT file) AS files,
    if(count(DISTINCT advice) = 1, min(advice), NULL) AS advice,
    list({subject: subject, day: day, file: file, line: line, advice: advice} ORDER BY file, line, subject, day)[:$most]
        AS listed
FROM marked
GROUP BY name, title, severity, is_new
ORDER BY is_new DESC, severity = 'warning', findings DESC, name, title;
