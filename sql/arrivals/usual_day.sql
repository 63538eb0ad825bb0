-- The median number of fixes on the last $recent days that have any.
SELECT median(fixes) AS fixes
FROM (SELECT sum(fixes) AS fixes FROM coverage GROUP BY day ORDER BY day DESC LIMIT $recent);
