-- The minutes in which someone who keeps a diary has a fix.
SELECT subject, to_timestamp(minute * 60) AS time
FROM (SELECT DISTINCT subject, floor(epoch(time) / 60) AS minute FROM fixes SEMI JOIN diary USING (subject) WHERE is_frozen IS NOT TRUE)
