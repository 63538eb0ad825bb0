-- What came in, and what became of it. Counting reads next to nothing, so this covers the whole warehouse.
WITH fix AS (SELECT count(*) AS size FROM fixes)

SELECT
    (SELECT count(*) FROM raw_fixes) + (SELECT count(*) FROM raw_diary) AS records,
    fix.size + (SELECT count(*) FROM diary) AS accepted,
    (SELECT count(*) FROM rejects) AS rejected,
    fix.size - (SELECT coalesce(sum(fixes), 0)::BIGINT FROM coverage) AS uncovered
FROM fix;
