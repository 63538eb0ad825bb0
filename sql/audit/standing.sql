-- What the findings of one name were about before this run.
SELECT subject, day, file FROM findings WHERE name = $name;
