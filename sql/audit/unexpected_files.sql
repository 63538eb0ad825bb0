-- For each delivery with records in `named`: how many there are, and the first of them.
SELECT file, records, count(*) AS unexpected, min(line) AS line, arg_min(named.problem, line) AS problem
FROM named
JOIN files USING (delivery_id)
GROUP BY delivery_id, file, records
ORDER BY file, line;
