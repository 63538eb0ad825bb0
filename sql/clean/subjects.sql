-- Sum up each subject's days. Decimals add up the same in any order, which floats do not.
CREATE TEMP VIEW fresh_subjects AS
SELECT
    subject,
    CASE
        WHEN 2 * sum(coverage.fixes) FILTER (coverage.health = 'shared_id') >= sum(coverage.fixes) THEN 'shared_id'
        WHEN 2 * sum(coverage.fixes) FILTER (coverage.health = 'frozen') >= sum(coverage.fixes) THEN 'frozen'
        ELSE 'ok'
    END AS health,
    min(started_at) AS started_at,
    max(finished_at) AS finished_at,
    sum(fixes) AS fixes,
    sum(observed_s::DECIMAL(18, 3)) AS observed_s,
    count(*) AS days,
    count(*) FILTER (coverage.health = 'frozen') AS frozen_days,
    count(*) FILTER (coverage.health = 'shared_id') AS shared_id_days
FROM coverage
GROUP BY subject;
