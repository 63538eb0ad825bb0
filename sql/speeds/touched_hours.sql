-- The hours of the week in the view `changed_passages`, or $all of them.
SELECT hour_of_week FROM changed_passages
UNION SELECT range::INTEGER FROM range(168) WHERE $all
ORDER BY hour_of_week;
