-- The days on which the hours of some vehicle have changed in this $run, in order, or $all of them.
SELECT DISTINCT day FROM history.vehicle_hours WHERE $all OR added_run = $run OR retired_run = $run ORDER BY day;
