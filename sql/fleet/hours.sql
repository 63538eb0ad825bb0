-- Every vehicle's hours on the `days`.
FROM vehicle_hours WHERE day IN (SELECT day::DATE FROM days);
