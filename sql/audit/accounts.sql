-- How many records came in, were accepted and were rejected, and how many fixes `coverage` fails to count.
-- Counting is quick, so this covers the whole warehouse and not just this run.
WITH fix AS (SELECT count(*) AS size FROM fixes)

SELECT
    (SELECT count(*) FROM raw_fixes) + (SELECT count(*) FROM raw_diary) AS records,
    fix.size + (SELECT count(*) FROM diary) AS accepted,
    (SELECT count(*) FROM rejects) AS rejected,
    fix.size - (SELECT coalesce(sum(fixes), 0)::BIGINT FROM coverage) AS uncovered
FROM fix;
