-- The standing findings in kinds: new ones first, then the gravest. Each kind lists $most of its subjects or files.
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
),

-- What each kind is about: a subject or a file, with the first few of its days and lines.
culprits AS (
    SELECT
        name, title, severity, is_new, subject, file, advice,
        count(*) AS findings,
        count(DISTINCT day) AS days,
        coalesce(list(day ORDER BY day) FILTER (day IS NOT NULL), [])[:3] AS first_days,
        coalesce(list(line ORDER BY line) FILTER (line IS NOT NULL), [])[:10] AS first_lines
    FROM marked
    GROUP BY name, title, severity, is_new, subject, file, advice
)

SELECT
    name,
    title,
    severity,
    is_new,
    count(*) AS culprits,
    count(DISTINCT subject) AS subjects,
    sum(days)::BIGINT AS days,
    count(DISTINCT file) AS files,
    if(count(DISTINCT advice) = 1, min(advice), NULL) AS advice,
    list(
        {subject: subject, file: file, advice: advice, findings: findings, days: first_days, lines: first_lines}
        ORDER BY findings DESC, file, first_lines, subject
    )[:$most] AS listed
FROM culprits
GROUP BY name, title, severity, is_new
ORDER BY is_new DESC, severity = 'warning', sum(findings) DESC, name, title;
