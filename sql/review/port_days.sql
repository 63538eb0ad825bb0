-- One port's days.
FROM port_days WHERE poi_id = $place
