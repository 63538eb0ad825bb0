-- The subjects and days of the rows in `named`.
SELECT DISTINCT subject, day FROM named ORDER BY ALL;
