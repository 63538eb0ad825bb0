-- The deliveries to judge, and their records: those that have not been judged by the present $rules, or else $all.
CREATE TEMP TABLE unjudged AS
SELECT delivery_id, role, records, problem
FROM files
WHERE NOT is_withdrawn AND ($all OR delivery_id NOT IN (SELECT delivery_id FROM admissions WHERE rules = $rules));

CREATE TEMP VIEW unjudged_raw_fixes AS
FROM kept_fixes SEMI JOIN unjudged USING (delivery_id);

CREATE TEMP VIEW unjudged_raw_diary AS
FROM kept_diary SEMI JOIN unjudged USING (delivery_id);

SELECT coalesce(sum(records), 0)::BIGINT AS records FROM unjudged;
